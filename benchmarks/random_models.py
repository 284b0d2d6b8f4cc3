"""Real architectures with random weights, saved as their libraries save them. Tiny by default."""

import json
import string

import torch

_LETTERS = string.ascii_lowercase
_TINY = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1}
_TINY |= {"num_attention_heads": 2}
_TINY_OPEN_CLIP = {"image_size": 32, "patch_size": 16, "layers": 1, "width": 64}


def save_clip(folder, seed=0, size=32, vision=None):
    """`vision={}` gives transformers' default tower, which is ViT-B/32."""
    import transformers

    torch.manual_seed(seed)
    tiny = _TINY | {"image_size": size, "patch_size": size // 2}
    config = transformers.CLIPConfig(
        text_config=_save_tokenizer(folder),
        vision_config=tiny if vision is None else vision,
        projection_dim=16,
    )
    transformers.CLIPModel(config).save_pretrained(folder)
    size = config.vision_config.image_size
    processor = transformers.CLIPImageProcessor(size={"shortest_edge": size}, crop_size=size)
    processor.save_pretrained(folder)
    return f"hf:{folder}"


def save_siglip2_base(folder):
    """The image tower and preprocessing of google/siglip2-base-patch16-224."""
    import transformers

    torch.manual_seed(0)
    transformers.logging.set_verbosity_error()
    config = transformers.SiglipConfig(text_config=_save_tokenizer(folder))
    transformers.SiglipModel(config).save_pretrained(folder)
    transformers.SiglipImageProcessor(resample=2).save_pretrained(folder)
    return f"hf:{folder}"


def save_open_clip(folder, vision=_TINY_OPEN_CLIP):
    import open_clip
    from safetensors.torch import save_file

    torch.manual_seed(0)
    text = {"context_length": 20, "vocab_size": 49408, "width": 16, "heads": 2, "layers": 1}
    config = {"embed_dim": 16, "vision_cfg": vision, "text_cfg": text}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    save_file(open_clip.CLIP(**config).state_dict(), folder / "open_clip_model.safetensors")
    return f"open_clip:local-dir:{folder}"


def save_timm(folder, classes):
    import timm

    torch.manual_seed(0)
    model = timm.create_model("test_resnet", num_classes=len(classes))
    with torch.no_grad():  # fits the batch norms, or every photo would look alike to it
        for _ in range(30):
            model(torch.randn(4, 3, 4, 4).repeat_interleave(8, 2).repeat_interleave(8, 3))
    config = {"label_names": classes}
    timm.models.save_for_hf(model, folder, model_config=config, safe_serialization=True)
    return f"timm:{folder}"


def save_vit_classifier(folder, classes, problem_type=None):
    import transformers

    torch.manual_seed(0)
    sizes = _TINY | {"image_size": 32, "patch_size": 16, "initializer_range": 0.2}
    names = dict(enumerate(classes))
    config = transformers.ViTConfig(**sizes, id2label=names, problem_type=problem_type)
    transformers.ViTForImageClassification(config).save_pretrained(folder)
    transformers.ViTImageProcessor(size=32).save_pretrained(folder)
    return f"hf:{folder}"


def save_detector(folder):
    """YOLOS's architecture, with the one class `face`."""
    import transformers

    torch.manual_seed(0)
    sizes = _TINY | {"image_size": [32, 32], "num_detection_tokens": 5}
    config = transformers.YolosConfig(**sizes, id2label={0: "face"})
    transformers.YolosForObjectDetection(config).save_pretrained(folder)
    size = {"shortest_edge": 32, "longest_edge": 48}
    transformers.YolosImageProcessor(size=size).save_pretrained(folder)
    return f"hf:{folder}"


def save_vlm(folder, seed=0):
    """SmolVLM's architecture. It babbles letters, and ends its answer at the last token allowed."""
    import transformers

    torch.manual_seed(seed)
    text = _save_tokenizer(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    pixels = transformers.Idefics3ImageProcessor(
        size={"longest_edge": 64}, max_image_size={"longest_edge": 32}
    )
    template = "<image>{% for each in messages %}{{ each['content'][-1]['text'] }}{% endfor %}"
    processor = transformers.Idefics3Processor(pixels, tokenizer, 1, chat_template=template)
    processor.save_pretrained(folder)
    wide = {"initializer_range": 1.0}  # so that the photo and the question change the answer
    config = transformers.Idefics3Config(
        text_config=text | wide | {"vocab_size": len(tokenizer), "pad_token_id": 0},
        vision_config=_TINY | {"image_size": 32, "patch_size": 16},
        image_token_id=processor.image_token_id,
        pad_token_id=0,
    )
    model = transformers.Idefics3ForConditionalGeneration(config)
    end = text["eos_token_id"]
    model.generation_config.update(eos_token_id=end, forced_eos_token_id=end, do_sample=True)
    model.save_pretrained(folder)
    return f"vlm:{folder}"


def _save_tokenizer(folder):
    """One token for each letter. Returns the config of a text tower that goes with it."""
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    pieces = ["[PAD]", "[UNK]", *_LETTERS, *(f"##{letter}" for letter in _LETTERS), "[END]"]
    core = Tokenizer(models.WordPiece({p: at for at, p in enumerate(pieces)}, unk_token="[UNK]"))
    core.normalizer, core.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    end = len(pieces) - 1
    core.post_processor = processors.TemplateProcessing("$A [END]", special_tokens=[("[END]", end)])
    PreTrainedTokenizerFast(
        tokenizer_object=core, pad_token="[PAD]", unk_token="[UNK]", eos_token="[END]"
    ).save_pretrained(folder)
    ids = {"vocab_size": len(pieces), "bos_token_id": 0, "eos_token_id": end}
    return _TINY | ids | {"max_position_embeddings": 64}
