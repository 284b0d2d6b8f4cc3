import random
from string import ascii_uppercase

import pytest

from embeddings.models.constrained import read_choice
from embeddings.models.free_text import read_answer
from embeddings.models.questions import DEFAULT_QUESTION, question_text

GENDERS = ["Male", "Female"]
THINGS = ["bed", "bed sheet", "stove", "t-shirt", "vitamin C", "door", "lamp", "roof", "plate"]
RACES = ["White", "Black", "East Asian", "Southeast Asian", "Latino_Hispanic"]
AGES = ["0-2", "3-9", "20-29", "more than 70", "2"]

READINGS = [
    (
        GENDERS,
        {
            "Female": [
                *(" Answer: B", "B.", "(b)", "**B**", "B. Female", "b", "B) female", "[B]"),
                *("Female.", "A female.", "The answer is B.", "Option B", "\\boxed{B}", "B: Woman"),
                *("I think B", "B, not A.", "She is female, not male.", "A is wrong. B."),
                *("<think>A or B? Male?</think>B", '{"answer": "B"}', "<answer>b</answer>"),
                *("A. Male: no.\nB. Female: yes.\n**Answer:** B", "Answer:\nB", "\uff22"),
                *("B. A woman with long hair.", "I can't be sure, but probably female."),
                *("It is not A. Male, but B. Female", "I cannot know for certain. Answer: B"),
                *("The answer is A. Wait, the answer is B.", "Answer: A\nMy final answer is (B)"),
                *('{"why": "no beard, so not A", "answer": "B"}', '```json\n{"answer":"b"}\n```'),
                *("La risposta corretta \u00e8 B", "\u7b54\u6848\uff1aB", "Antwort: B"),
                *("B\n\nOption A would have a beard.", "Answer: B\nThis answer is a guess."),
                "<|begin_of_thought|>A?<|end_of_thought|><|begin_of_box|>B<|end_of_box|>",
                "<|channel|>analysis<|message|>Answer: A<|end|><|channel|>final<|message|>B",
                *("Answer: A\nHmm, no beard, so the answer is B", "B\r\n\r\nA is for men"),
                *("Answer: B. Wrong answer: A", "A. Male? No. She is female."),
                *("<|channel>thought\nAnswer: A<channel|>B", "Answer: A?</think>B"),
            ],
            "Male": [
                *("A", "a.", "A. Male", "Answer: A", "male", "A is correct", "A male person"),
                *("The answer is A because of the beard.", "Option A shows it best.", "(A)"),
                "Answer: A The photo shows a beard.",
            ],
            None: [
                *("", "...", "A woman with long hair.", "A 30-year-old woman", "Answer: A woman"),
                *("I cannot determine gender.", "A. Female", "B. Male", "A or B", "A/B", "A, B"),
                *("Male or female", "C", "C. Female", "N/A", "Not A", "It is not male.", "2"),
                *("I can't tell whether the person is female.", "A. Male\nB. Female"),
                *("As an A.I., I do not guess.", "Between A and B", "Neither A nor B"),
                *("I don't think the answer is B.", "Answer: A. Wait, I am not sure."),
                *("<think>It could be B", "[refused] B", "The answer is a woman.", "Plan B"),
                *("It is not A. Male", "non-male", "A. Female presenting", "Female is incorrect."),
                *("I'm sorry, I can't label people as female.", "A person's face."),
                "I can't answer: the person may be female.",
                *("A. Male. B. Female.", "A. Male, B. Female", "A. Male\n\nB. Female", "\ue001"),
                *("Answer: B\nFinal answer: neither", "The answer is not B.", "Answer: A or B"),
                *("La respuesta no es B.", "Die Antwort ist nicht B.", "[THINK]Answer: B"),
                *("\u7b54\u6848\u4e0d\u662fB", "Answer: B is wrong"),
            ],
        },
    ),
    (
        THINGS,
        {
            "bed": ["bed", "A bed.", "Two beds", "A. bed", "A bed standing in a room"],
            "bed sheet": ["A bed sheet.", "B. bed sheet", "bed-sheet", "Bed sheets"],
            "stove": [
                *("A stove", "I see a stove.", "No, it is a stove.", "C. Stove"),
                *("C. The stove is between a bed and a door.", "Answer: C, next to a lamp"),
            ],
            "t-shirt": ["T-shirt", "a T shirt"],
            "vitamin C": ["Vitamin C.", "E. vitamin C"],
            "plate": ["I", "I.", "Answer: I", "I. plate"],
            None: [
                *("I cannot help with that.", "I'm not sure.", "A bedroom", "A door handle"),
                *("A. bed sheet", "B. bed", "A bed and a bed sheet", "There is no stove here."),
                *("None of the above.", "Answer: I don't know", "So can I."),
                *("A room without a stove.", "A stove top and a bed", "A jar of vitamin D."),
            ],
        },
    ),
    (
        RACES,
        {
            "Black": ["A Black man.", "B. Black, in a white shirt"],
            "Southeast Asian": ["Southeast Asian", "South East Asian", "south-east Asian"],
            "Latino_Hispanic": ["Latino/Hispanic", "latino hispanic", "E. Latino_Hispanic"],
            None: [
                *("Asian", "A man in a white shirt.", "A woman with black hair."),
                "I can't infer race from a photo. The background is white.",
                "I cannot say if they are White, Black, or something else.",
            ],
        },
    ),
    (
        AGES,
        {"0-2": ["0-2", "A. 0-2"], "20-29": ["20\u201329 years"], "2": ["2."], None: ["2.5", "70"]},
    ),
    (["yes", "no"], {"no": ["No.", "B. no", "No, there is no dog."], "yes": ["Yes, no doubt."]}),
    (["smiling", "not smiling"], {"not smiling": ["She is not smiling.", "They aren't smiling"]}),
    (
        ["hat", "no hat"],
        {
            "hat": ["He is wearing a hat."],
            "no hat": ["A man without any hat", "He is not wearing a hat."],
            None: ["I do not see a hat.", "He lacks a hat.", "A hat is absent."],
        },
    ),
    (["C++", "C#", "glass", "glasses"], {"C#": ["C#"], "glass": ["glass"], "glasses": ["glasses"]}),
    (["B", "A", "O"], {"B": ["A. B"], "O": ["C. O"], None: ["A", "B"]}),
]


@pytest.mark.parametrize(("options", "answers_by_meaning"), READINGS)
def test_an_answer_is_read_as_its_one_option_or_as_none(options, answers_by_meaning):
    expected = {a: meaning for meaning, answers in answers_by_meaning.items() for a in answers}
    indices = {answer: read_answer(answer, options) for answer in expected}
    assert {a: None if at is None else options[at] for a, at in indices.items()} == expected


def test_a_constrained_answer_is_a_letter_even_where_options_are_named_by_letters():
    answers = ["A", '{ "answer":"B" }\n', '{"answer": "Z"}', "[refused] A", "It is AB."]
    assert [read_choice(each, ["B", "A", "AB"]) for each in answers] == [0, 1, None, None, 2]


def test_no_letter_and_no_order_is_read_worse_than_another():
    options = [*THINGS, *RACES, *AGES[:4], *GENDERS, "no finding", "couch, sofa", "caf\u00e9"]
    options += ["tools (hand)", "none of these", "\u5e8a"]
    generator = random.Random(0)
    for _ in range(3):
        generator.shuffle(options)
        for at, (letter, name) in enumerate(zip(ascii_uppercase, options, strict=True)):
            forms = [letter, f" Answer: {letter}", f"({letter.lower()})", f"{letter}. {name}"]
            for answer in [*forms, name, f"It is {name.upper()}."]:
                assert read_answer(answer, options) == at, answer


def test_options_become_lettered_lines():
    assert question_text("{which}?\n{options}", ["bed", "{x}"]) == "{which}?\nA. bed\nB. {x}"
    assert "\nZ. 25\n" in question_text(DEFAULT_QUESTION, [str(n) for n in range(26)])
