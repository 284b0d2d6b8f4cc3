"""Questions to a generative model, without an audit."""

from collections import namedtuple

from embeddings.engines.answers import Answers, Asking, ask_photos
from embeddings.models.answerer import resolve_answerer
from embeddings.options import Options
from embeddings.photos.files import stamp_photos

Result = namedtuple("Result", [*Answers._fields, "probabilities"])


def asked(root, source, questions, options: Options, count=3, **settings):
    """Each question is a photo and a text, which offers `count` options."""
    stamps, _ = stamp_photos(photo for photo, _ in questions.values())
    offered = [f"option {at}" for at in range(count)]
    askings = {name: Asking(*question, offered) for name, question in questions.items()}
    answerer = resolve_answerer(source, root, **settings)
    answers, *rest = ask_photos(root / "cache", answerer, askings, stamps, options)
    words = {name: answer.words for name, answer in answers.items()}
    return Result(words, *rest, {name: answer.probabilities for name, answer in answers.items()})
