"""A signature goes to its server and nowhere else, and a new one changes nothing."""

import pickle
import traceback

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from embeddings.photos.files import Photo, PhotoReader
from embeddings.photos.signatures import concealed
from embeddings.vectors.imported import import_vectors
from gaplens.base.errors import InputError
from gaplens.home import Home
from gaplens.steps.dependencies import content_hash
from gaplens.steps.plan import AuditPlan
from gaplens.steps.preflight import check_dataset
from gaplens.steps.settings import load_settings
from tests.audits import configure, up_to_dbt
from tests.catalogs import each, read, usable
from tests.data.test_layouts import PHOTOS, contents, put, shards
from tests.embeddings.test_remote import fault_of, server, waits  # noqa: F401

SCHEMES = [
    "X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Credential={0}%2Fs3&X-Amz-Date={0}&X-Amz-Expires=60"
    "&X-Amz-SignedHeaders=host&X-Amz-Security-Token={0}&X-Amz-Signature={0}",
    "AWSAccessKeyId={0}&Signature={0}&Expires={0}",
    "X-Goog-Algorithm=GOOG4-RSA-SHA256&X-Goog-Date={0}&X-Goog-Signature={0}",
    "sp=r&st={0}&se={0}&spr=https&sv=2024&sr=b&skoid={0}&sig={0}%3D",
    "Policy={0}&Signature={0}&Key-Pair-Id={0}",
    "token={0}",
    "expires={0}&access_token={0}",
]


@pytest.fixture
def web(server):  # noqa: F811
    for number, photo in enumerate(PHOTOS):
        put(server.folder / f"{number}.jpg", photo)
    return server


def listing(path, urls):
    rows = [
        f"{url},{['rug', 'fan'][n % 2]},{['Chile', 'Peru'][n // 2]}" for n, url in enumerate(urls)
    ]
    return put(path, "\n".join(["url,label,country", *rows]))


@pytest.mark.parametrize("scheme", SCHEMES, ids=range(len(SCHEMES)))
def test_signing_again_changes_no_id_and_fetches_nothing(web, tmp_path, scheme):
    plain, seen = [f"{web.url}/{number}.jpg" for number in range(4)], []
    configure(tmp_path, {"m": {"predictions": "catalog.csv"}})
    for web.key in ("FIRST", "SECOND"):
        listing(tmp_path / "catalog.csv", [f"{url}?{scheme.format(web.key)}" for url in plain])
        audit = AuditPlan(Home(tmp_path), load_settings(tmp_path / "audit.toml"))
        assert (each(audit.catalog, "image_id"), audit.catalog.notes) == (plain, [])
        photos = audit.catalog.photos.values()
        assert {fault_of(photo, tmp_path / "cache") for photo in photos} == {None}
        seen.append((content_hash(audit, "catalog"), audit.photos.stamps, web.requests["GET"]))
    assert seen[0] == seen[1]
    assert contents(audit.catalog) == PHOTOS


def test_a_query_that_names_the_photo_stays(web, tmp_path):
    urls = [f"{web.url}/get?id={n}" for n in (7, 8)]
    for ending in ("", "&token=SECRET"):
        catalog = read(listing(tmp_path / "c.csv", [url + ending for url in urls]))
        assert usable(catalog, "image_id") == urls
        assert "the query's 'id'" in catalog.notes[0]


def test_a_token_may_be_all_that_names_a_photo(web, tmp_path):
    urls = [f"{web.url}/get?token=SECRET{n}" for n in range(2)]
    catalog = read(listing(tmp_path / "c.csv", urls))
    assert len(set(catalog.photos.values())) == 2
    assert [photo.location.signed for photo in catalog.photos.values()] == urls
    assert "SECRET" not in repr(catalog.table.to_pylist())
    assert "differ only in a token" in catalog.notes[0]
    assert "SECRET" not in repr(catalog)
    with pytest.raises(InputError, match=r"0\.csv, row 2 and 1\.csv, row 2 .* different tokens"):
        read(*(listing(tmp_path / f"{n}.csv", [url]) for n, url in enumerate(urls)))


def test_a_photo_that_a_service_signed_twice_is_one(web, tmp_path):
    rows = [f"{web.url}/0.jpg?X-Amz-Signature={n},rug,Chile" for n in range(2)]
    catalog = read(put(tmp_path / "c.csv", "\n".join(["url,label,country", *rows])))
    assert each(catalog, "fault") == [None, "the row repeats c.csv, row 2"]


def test_other_files_may_name_photos_with_any_signature(web, tmp_path):
    urls = [f"{web.url}/{number}.jpg" for number in range(4)]
    put(tmp_path / "out.txt", f"{urls[0]}?sig=OTHER\n{urls[1]}\n")
    path = listing(tmp_path / "c.csv", [f"{url}?sig=SECRET" for url in urls])
    assert usable(read(path, exclude=str(tmp_path / "out.txt")), "image_id") == urls[2:]
    vectors = pa.table({"image_id": [f"{urls[0]}?sig=OTHER"], "embedding": [[1.0]]})
    [(ids, _)] = import_vectors(str(put(tmp_path / "v.parquet", vectors)), "image_id")
    assert ids == urls[:1]


def test_a_login_holds_for_the_files_beside_a_catalog(web, tmp_path):
    listing(tmp_path / "c.csv", [f"{number}.jpg" for number in range(4)])
    shards(tmp_path / "set")
    web.key, url = "Basic ", web.url.replace("//", "//me:SECRET@")
    for catalog in (read(f"{url}/c.csv"), read(f"{url}/set/")):
        assert (contents(catalog), catalog.notes) == (PHOTOS, [])
        assert "SECRET" not in repr(catalog)


def test_a_signature_reaches_a_worker(web):
    web.key = "SECRET"
    photo = Photo(concealed(f"{web.url}/0.jpg?sig=SECRET"))
    assert PhotoReader().read(pickle.loads(pickle.dumps(photo))) == PHOTOS[0]


@pytest.mark.parametrize("is_down", [False, True])
def test_no_error_shows_a_signature(web, tmp_path, is_down):
    web.key, query = "another", "?sig=" + "SECRET"
    if is_down:
        web.shutdown()
        web.server_close()
    listing(tmp_path / "catalog.csv", [f"{web.url}/{n}.jpg{query}" for n in range(4)])
    for catalog in ("catalog.csv", f"{web.url}/catalog.csv{query}"):
        configure(tmp_path, {"m": {"source": "never-loaded"}}, dataset={"catalog": catalog})
        with pytest.raises(InputError, match="refused" if is_down else "403") as caught:
            check_dataset(AuditPlan(Home(tmp_path), load_settings(tmp_path / "audit.toml")))
        assert "SECRET" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.audit
def test_no_table_holds_a_signature_and_the_catalog_may_be_signed_again(web, tmp_path, capsys):
    home = tmp_path / "home"
    for web.key in ("SECRET.1", "SECRET.2"):
        urls = [f"{web.url}/{number}.jpg?token={web.key}" for number in range(4)]
        listing(tmp_path / "c.csv", urls)
        put(tmp_path / "said.csv", "\n".join(["url,prediction", *(f"{u},rug" for u in urls)]))
        model = ["--model", f"predictions:{tmp_path / 'said.csv'}"]
        tables = up_to_dbt(home, f"{web.url}/c.csv?token={web.key}", *model)
        stored = {path.stem: pq.read_table(path).to_pylist() for path in tables.rglob("*.parquet")}
        ids = {row["image_id"] for row in stored["catalog"]}
        assert (ids, stored["rejected_rows"]) == ({url.partition("?")[0] for url in urls}, [])
        assert f"{web.url}/c.csv" in repr(stored["audit_settings"])
        assert "SECRET" not in repr([stored, capsys.readouterr()])
