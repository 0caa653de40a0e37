"""Loading models. It stands apart so that parsing never imports what only training needs."""

from typing import Any

from parsuite.api.specification import Execution
from parsuite.base.extras import from_extra
from parsuite.base.files import PathLike, PathOrFile
from parsuite.model.loading import Use, as_trained, load_model
from parsuite.model.model import Model
from parsuite.model.registry import refuse_gpu


def load(path: PathOrFile, *, device: str = Execution.device) -> Model:
    """Load a saved model. The file is checked, and nothing in it is run.

    A language's code, such as `"en"`, stands for a model that is trained on first use and then kept.

    A transformer predicts on the `device`: `cpu`, `cuda`, `mps` or, with `auto`, a GPU if there is one.

    Args:
        path: The model's file: open, by its path, or by an `https://` or `hf://` address.
    """
    return load_for("parse", path, device)


def load_for(use: Use, path: PathOrFile, device: str = Execution.device) -> Model:
    device = Execution(device=device).device
    model = load_model(path, use)
    if not model.predictor.uses_torch:
        refuse_gpu(device)
    return Model(model.on(device))


def to_spacy(model: Model | PathLike, *, language: str = "xx") -> Any:
    """Return a spaCy pipeline that segments, tags and parses with this model. It needs the extra `spacy`.

    spaCy takes its stop words and the like from the `language`. The default, `xx`, has none.

    Args:
        model: A model, its file or a language's code.
    """
    from_extra("spacy", "spacy", "A spaCy pipeline")
    from parsuite.api.spacy.pipeline import pipeline_of

    return pipeline_of(Model(as_trained(model)), language)
