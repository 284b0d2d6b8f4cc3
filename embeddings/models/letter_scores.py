"""A local model's probability of each option's letter, from one pass over the question."""

from typing import Any

from embeddings.models.generative import Answer
from gaplens.base.errors import InputError

# The answer is begun for the model. Left alone, many open with other words than the letter.
ANSWER_SO_FAR = "Answer:"


def score_letters(model: Any, tokenizer: Any, inputs: Any, letters: str) -> Answer:
    import torch

    step = model.generate(
        **inputs,
        do_sample=False,
        num_beams=1,
        max_new_tokens=1,
        output_logits=True,  # as the model gave them, before any penalty
        return_dict_in_generate=True,
    )
    logits = step.logits[0][0].cpu().double()
    scores = torch.stack([logits[_tokens(tokenizer, letter)].logsumexp(0) for letter in letters])
    probabilities = scores.softmax(0)
    if probabilities.isnan().any():
        raise InputError(
            f'The model overflows in {model.dtype}. Set its `dtype` to "bfloat16" or "float32".'
        )
    # A tie goes to the earlier letter, and the options' order is drawn by lot.
    return Answer(letters[int(probabilities.argmax())], probabilities.tolist())


def _tokens(tokenizer: Any, letter: str) -> list[int]:
    """With a space before it and without, which most vocabularies tell apart."""
    forms = (tokenizer.encode(form, add_special_tokens=False) for form in (letter, f" {letter}"))
    if tokens := {form[0] for form in forms if len(form) == 1} - {tokenizer.unk_token_id}:
        return sorted(tokens)
    raise InputError(f"The model has no token for the letter {letter}. Remove `constrained`.")
