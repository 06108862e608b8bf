"""The commit and the files of each default model on the Hugging Face hub.

The shipped weights and the stored embeddings fit these commits only. A model that a user names
comes from its main branch.
"""

WEIGHTS = "model.safetensors"

REVISIONS = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "facebook/detr-resnet-50": "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "facebook/sam2.1-hiera-tiny": "de431c4043854a71d8101e17995dfe596bf101a5",
    "google/siglip2-base-patch16-224": "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "rhasspy/piper-voices": "787e2bde51f316fdd6727dbe37b765f37c766413",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}

_NETWORK = "config.json", WEIGHTS
_TOKENIZER = "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"
_GENERATOR = *_NETWORK, *_TOKENIZER, "generation_config.json", "merges.txt", "vocab.json"
_SENTENCE_MODEL = (
    *_NETWORK,
    *_TOKENIZER,
    "1_Pooling/config.json",
    "config_sentence_transformers.json",
    "modules.json",
    "sentence_bert_config.json",
)

FILES: dict[str, tuple[str, ...]] = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": _GENERATOR,
    "facebook/detr-resnet-50": _NETWORK,
    "facebook/dinov2-small": _NETWORK,
    "facebook/sam2.1-hiera-tiny": _NETWORK,
    "google/siglip2-base-patch16-224": (*_NETWORK, "tokenizer.json"),
    "openai/whisper-base": (
        *_GENERATOR,
        "added_tokens.json",
        "normalizer.json",
        "preprocessor_config.json",
    ),
    "sentence-transformers/all-MiniLM-L6-v2": (*_SENTENCE_MODEL, "vocab.txt"),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": _SENTENCE_MODEL,
}
"""What loading each model reads. Its repository also holds copies in other formats."""
