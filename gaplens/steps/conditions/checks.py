"""The checks of [conditions] that come before any slow work."""

from contextlib import suppress

from embeddings.conditions.change import change_named
from embeddings.conditions.condition import changed_photos
from embeddings.errors import PhotoError
from embeddings.photos.files import PhotoReader
from gaplens.base.errors import InputError
from gaplens.steps.plan import AuditPlan

_PHOTOS_TRIED = 3


def check_conditions(audit: AuditPlan) -> None:
    """Refuses a condition that no model would have results under."""
    imported = {model.condition for model in audit.settings.models.values()}
    for condition in audit.conditions:
        if not (audit.needs_photos or condition.name in imported):
            raise InputError(
                f"No model can be tried under the condition {condition.name!r}, because all "
                "results come from files. Add a model that gaplens runs. Or run yours on changed "
                "photos, and add that file under [models] with "
                f'`of = "{next(iter(audit.models))}"` and `condition = "{condition.name}"`.'
            )


def try_conditions(audit: AuditPlan) -> None:
    """Calls each function of the user's on a few photos, so that a mistake in it shows at once."""
    views = [(each, 0) for each in audit.conditions if change_named(each.change).code_file]
    if not (views and audit.needs_photos):
        return
    photos, reader = [*audit.photos.stamps], PhotoReader()
    for photo in photos[:: max(1, len(photos) // _PHOTOS_TRIED)]:
        with suppress(PhotoError):  # the audit leaves such a photo out, and says why
            list(changed_photos(photo, reader.read(photo), views, audit.photos.options))
