"""Real architectures with a few random weights, saved as their libraries save them."""

import json
import string

import torch

_LETTERS = string.ascii_lowercase


def _tokenizer():
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    pieces = ["[PAD]", "[UNK]", *_LETTERS, *(f"##{letter}" for letter in _LETTERS), "[END]"]
    core = Tokenizer(models.WordPiece({p: at for at, p in enumerate(pieces)}, unk_token="[UNK]"))
    core.normalizer, core.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    end = ("[END]", len(pieces) - 1)
    core.post_processor = processors.TemplateProcessing("$A [END]", special_tokens=[end])
    return PreTrainedTokenizerFast(
        tokenizer_object=core, pad_token="[PAD]", unk_token="[UNK]", eos_token="[END]"
    )


def save_clip(folder, seed=0, size=32):
    import transformers

    torch.manual_seed(seed)
    tokenizer = _tokenizer()
    tower = {"hidden_size": 32, "intermediate_size": 32}
    tower |= {"num_hidden_layers": 1, "num_attention_heads": 2}
    text = {"vocab_size": len(tokenizer), "eos_token_id": tokenizer.eos_token_id}
    config = transformers.CLIPConfig(
        text_config=tower | text | {"max_position_embeddings": 64, "bos_token_id": 0},
        vision_config=tower | {"image_size": size, "patch_size": size // 2},
        projection_dim=16,
    )
    transformers.CLIPModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    processor = transformers.CLIPImageProcessor(size={"shortest_edge": size}, crop_size=size)
    processor.save_pretrained(folder)
    return f"hf:{folder}"


def save_open_clip(folder):
    import open_clip
    from safetensors.torch import save_file

    torch.manual_seed(0)
    config = {
        "embed_dim": 16,
        "vision_cfg": {"image_size": 32, "patch_size": 16, "layers": 1, "width": 64},
        "text_cfg": {
            "context_length": 20,
            "vocab_size": 49408,
            "width": 16,
            "heads": 2,
            "layers": 1,
        },
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    save_file(open_clip.CLIP(**config).state_dict(), folder / "open_clip_model.safetensors")
    return f"open_clip:local-dir:{folder}"
