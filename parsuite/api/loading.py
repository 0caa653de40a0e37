"""Loading models. It stands apart so that parsing never imports what only training needs."""

from parsuite.api.specification import Execution
from parsuite.files import PathOrFile
from parsuite.model.kinds import refuse_gpu
from parsuite.model.model import Model, load_model


def load(path: PathOrFile, *, device: str = Execution.device) -> Model:
    """Load a saved model. The file is checked, and nothing in it is run.

    A language's code, such as `"en"`, stands for a model that is trained on first use and then kept.

    A transformer predicts on the `device`: `cpu`, `cuda`, `mps` or, with `auto`, a GPU if there is one.
    """
    device, model = Execution(device=device).device, load_model(path)
    if not model._predictor.uses_torch:
        refuse_gpu(device)
    return model._on(device)
