"""Pretrained encoders, from the Hugging Face hub or a folder. None of their own code is run."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import transformers
from huggingface_hub import errors, hf_hub_download, metadata_load

from parsuite.base.arrays import Array
from parsuite.base.files import content_hash
from parsuite.base.guard import note_input
from parsuite.errors import InputError
from parsuite.neural.inventory import Inventory
from parsuite.neural.transformer.architecture import ACTIVATIONS, Architecture
from parsuite.neural.transformer.subwords import Subwords
from parsuite.neural.transformer.weights import TransformerWeights
from parsuite.runtime.progress import is_showing_progress

_CARD = "README.md"
_CONFIG = "config.json"
_LONGEST_WINDOW = 512
_SPARE_ENTRIES = 8
_TANH_GELUS = ("gelu_pytorch_tanh", "gelu_fast", "gelu_accurate")  # other names of one function
_GIVE_AN_ENCODER = "Give an encoder of the BERT, RoBERTa, XLM-R or ELECTRA family, such as FacebookAI/roberta-base."
_FETCH_AGAIN = "Check the network and the free disk space, or download it elsewhere and give its folder."
_ROBERTA_TYPES = ("roberta", "xlm-roberta", "camembert")  # their positions start after the padding's id
_BERT_LAYER = {
    "attention_in": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "attention_out": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "inner": ("intermediate.dense",),
    "outer": ("output.dense",),
    "output_norm": ("output.LayerNorm",),
}
_DISTILBERT_LAYER = {
    "attention_in": ("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    "attention_out": ("attention.out_lin",),
    "attention_norm": ("sa_layer_norm",),
    "inner": ("ffn.lin1",),
    "outer": ("ffn.lin2",),
    "output_norm": ("output_layer_norm",),
}


def revision_of(name: str) -> str:
    """Return an encoder's commit on the hub, or a hash of its folder. Of the hub's files it takes one small one."""
    if Path(name).exists():
        if not Path(name, _CONFIG).is_file():
            raise InputError(f"{name} is no folder with a {_CONFIG}. Give one that `save_pretrained` wrote.")
        for path in Path(name).iterdir():
            note_input(path)
        return f"sha256:{content_hash(Path(name))}"
    try:
        return Path(hf_hub_download(name, _CONFIG)).parent.name
    except errors.HFValidationError:
        raise InputError(f"There is no folder {name}, and it is no name on the Hugging Face hub. Check it.") from None
    except Exception as error:  # each HTTP library and proxy has errors of its own
        statuses = (
            getattr(getattr(cause, "response", None), "status_code", None) for cause in (error, error.__cause__)
        )
        if {401, 403, 404}.intersection(statuses):
            raise InputError(
                f"There is no folder {name}, and the Hugging Face hub does not give a model of that name. Check the "
                "spelling; for a private or gated model, log in with `hf auth login`."
            ) from error
        raise InputError(f"Cannot fetch {name} from the Hugging Face hub ({_cause(error)}). {_FETCH_AGAIN}") from error


def licence_of(name: str) -> str | None:
    """Return the licence that an encoder's model card names, if there is a card to be had."""
    try:
        card = Path(name, _CARD) if Path(name).exists() else Path(hf_hub_download(name, _CARD))
        licence = (metadata_load(card) or {}).get("license")
    except Exception:  # each HTTP library has errors of its own, and so has YAML
        return None
    return licence if isinstance(licence, str) else None


def read_architecture(name: str) -> Architecture:
    with _reading(name):
        if "model_type" not in transformers.PretrainedConfig.get_config_dict(name)[0]:
            raise InputError(
                f"The {_CONFIG} of {name} does not say what it is. In a copy of its folder, add the line "
                '`"model_type": "bert",` to that file, or name `roberta`, `xlm-roberta`, `camembert` or `electra`.'
            )
        return _architecture(name, transformers.AutoConfig.from_pretrained(name, trust_remote_code=False))


def load_subwords(name: str) -> Subwords:
    vocabulary = read_architecture(name).vocabulary
    with _reading(name):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        if _loses_case(tokenizer):
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False, do_lower_case=False)
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise InputError(
            f"The tokeniser of {name}, {type(tokenizer).__name__}, exists only as a program in Python, so a model "
            "cannot store it. Give an encoder that has a tokenizer.json, such as FacebookAI/xlm-roberta-base."
        )
    # `transformers` fills a folder's lack with a tokeniser that knows no words. CamemBERT's has a spare entry.
    marks = tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.unk_token_id
    if not vocabulary / 2 < len(tokenizer) <= vocabulary + _SPARE_ENTRIES or None in marks or max(marks) >= vocabulary:
        raise InputError(
            f"The encoder {name} has no tokenizer.json that fits its weights. Save its tokeniser beside them."
        )
    return Subwords(tokenizer.backend_tokenizer.to_str(), *marks)


def load_pretrained(name: str, layers: int) -> TransformerWeights:
    """Return the encoder's lowest `layers`."""
    subwords = load_subwords(name)
    with _reading(name):
        model, report = transformers.AutoModel.from_pretrained(
            name, trust_remote_code=False, weights_only=True, output_loading_info=True, num_hidden_layers=layers
        )
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler")):  # they would be random
        raise InputError(f"The encoder {name} lacks the weights {missing[0]}. Download or save it again.")
    architecture = _architecture(name, model.config)
    stored = {key: tensor.float().numpy() for key, tensor in model.state_dict().items()}
    weights = {key: tensor.astype(np.float16) for key, tensor in _renamed(stored, model.config, architecture)}
    if (spare := subwords.size - architecture.vocabulary) > 0:
        weights["subwords"] = np.vstack([weights["subwords"], *[weights["subwords"][subwords.unknown]] * spare])
        architecture = replace(architecture, vocabulary=subwords.size)
    return TransformerWeights(architecture, subwords, Inventory({}, {}), weights)


def _loses_case(tokenizer: Any) -> bool:
    """BERT's tokeniser lowers the text unless its settings say otherwise, and some cased encoders come without any."""
    pieces = [piece for piece in tokenizer.get_vocab() if not piece.startswith("[") and piece.isascii()]
    has_capitals = sum(piece != piece.lower() for piece in pieces) > len(pieces) / 100
    return has_capitals and bool(getattr(tokenizer, "do_lower_case", False))


def _architecture(name: str, config: Any) -> Architecture:
    if config.model_type not in ("bert", "distilbert", "electra", *_ROBERTA_TYPES) or getattr(
        config, "is_decoder", False
    ):
        is_decoder = re.search("CausalLM|LMHead", str(config.architectures)) or getattr(config, "is_decoder", False)
        cause = (
            "a decoder, which never sees the words after the one that it reads" if is_decoder else "of another design"
        )
        raise InputError(f"{name} is {cause} ({config.model_type}). {_GIVE_AN_ENCODER}")
    is_distilbert = config.model_type == "distilbert"
    activation = config.activation if is_distilbert else config.hidden_act
    activation = "gelu_new" if activation in _TANH_GELUS else activation
    embedding_width = config.embedding_size if config.model_type == "electra" else config.hidden_size
    if activation not in ACTIVATIONS or getattr(config, "position_embedding_type", "absolute") != "absolute":
        raise InputError(f"{name} departs from BERT's design in its activation or its positions. {_GIVE_AN_ENCODER}")
    return Architecture(
        layers=config.num_hidden_layers,
        width=config.hidden_size,
        attention_heads=config.num_attention_heads,
        inner_width=config.hidden_dim if is_distilbert else config.intermediate_size,
        window=min(config.max_position_embeddings - _first_position(config), _LONGEST_WINDOW),
        vocabulary=config.vocab_size,
        activation=activation,
        norm_epsilon=1e-12 if is_distilbert else config.layer_norm_eps,
        embedding_width=None if embedding_width == config.hidden_size else embedding_width,
    )


def _first_position(config: Any) -> int:
    return config.pad_token_id + 1 if config.model_type in _ROBERTA_TYPES else 0


def _renamed(stored: dict[str, Array], config: Any, architecture: Architecture) -> Iterator[tuple[str, Array]]:
    """Yield the weights under the architecture's names. Every subword is of the first token type."""
    positions = stored["embeddings.position_embeddings.weight"][_first_position(config) :][: architecture.window]
    yield "subwords", stored["embeddings.word_embeddings.weight"]
    yield "positions", positions + stored.get("embeddings.token_type_embeddings.weight", [0])[0]
    stack, parts = ("transformer", _DISTILBERT_LAYER) if config.model_type == "distilbert" else ("encoder", _BERT_LAYER)
    for kind in ("weight", "bias"):
        yield f"input_norm.{kind}", stored[f"embeddings.LayerNorm.{kind}"]
        if architecture.embedding_width:
            yield f"input_projection.{kind}", stored[f"embeddings_project.{kind}"]
        for layer in range(architecture.layers):
            for ours, theirs in parts.items():
                arrays = [stored[f"{stack}.layer.{layer}.{their}.{kind}"] for their in theirs]
                yield f"layer.{layer}.{ours}.{kind}", np.concatenate(arrays)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    """Keep `transformers` from reporting the weights that are not needed, and explain its errors."""
    log = transformers.logging
    usual = log.get_verbosity()
    had_bars = log.is_progress_bar_enabled()
    log.set_verbosity_error()
    if not is_showing_progress():
        log.disable_progress_bar()
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each kind of file has errors of its own
        remedy = "Save it again with `save_pretrained`." if Path(name).exists() else _FETCH_AGAIN
        raise InputError(f"Cannot load the encoder {name}: {_cause(error)}. {remedy}") from error
    finally:
        log.set_verbosity(usual)
        if had_bars:
            log.enable_progress_bar()


def _cause(error: Exception) -> str:
    return re.split(r"\.\s|\n", str(error).strip())[0].rstrip(".")
