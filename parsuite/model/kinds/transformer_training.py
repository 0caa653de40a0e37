"""Training the kind `transformer`, from a pretrained encoder or on from a trained model."""

import logging
from dataclasses import replace

import numpy as np

from parsuite.base.messages import counted
from parsuite.base.seeds import derived_seed
from parsuite.corpus.sentences import Sentences
from parsuite.errors import UsageError
from parsuite.model.kind_settings import TransformerSettings
from parsuite.model.kinds.neural_training import CONTINUED_RATE_SHARE, NeuralTraining
from parsuite.model.kinds.transformer import Transformer
from parsuite.model.settings import ModelSettings
from parsuite.model.training.costs import usual_epochs
from parsuite.model.training.data import TrainingData
from parsuite.model.training.encoders import ENGLISH_ENCODER, suitable_encoder
from parsuite.model.training.trainer import TrainingRun
from parsuite.neural.extra import require_extra
from parsuite.neural.inventory import Inventory
from parsuite.segment.boundaries import boundaries_in

_log = logging.getLogger(__name__)
_FEWEST_USUAL_LAYERS = 6


def prepare(settings: ModelSettings, treebank: Sentences | None, device: str) -> ModelSettings:
    """Refuse what is known to fail, and settle the encoder, its revision and its layers."""
    require_extra("A transformer")
    from parsuite.neural.devices import choose_device, require_memory
    from parsuite.neural.transformer.pretrained import licence_of, read_architecture, revision_of

    own = settings.of_kind
    chosen = choose_device(device)
    assert isinstance(own, TransformerSettings)
    name = own.encoder or (treebank and _default_encoder(treebank))
    if settings.continued or not name:
        return settings
    revision = revision_of(name)
    whole = read_architecture(name)
    layers = own.encoder_layers or max(round(own.layer_share * whole.layers), min(whole.layers, _FEWEST_USUAL_LAYERS))
    if layers > whole.layers:
        raise UsageError(f"--encoder-layers is {layers}, but {name} has {whole.layers}. Give at most that many.")
    if treebank:  # or else it is only being planned, perhaps for another machine
        require_memory(chosen, replace(whole, layers=layers).training_bytes, f"Fine-tuning {name}")
    own = replace(own, encoder=name, encoder_layers=layers, encoder_revision=revision, encoder_licence=licence_of(name))
    return replace(settings, of_kind=own)


def train_transformer(data: TrainingData, settings: ModelSettings, run: TrainingRun) -> Transformer:
    """The settings must have been prepared."""
    from parsuite.neural.devices import choose_device, require_memory
    from parsuite.neural.transformer.fine_tuning import FineTuning, fine_tune
    from parsuite.neural.transformer.pretrained import load_pretrained

    training = NeuralTraining(data, settings, run)
    own = settings.of_kind
    treebank = training.sentences
    assert isinstance(own, TransformerSettings) and own.encoder and own.encoder_layers
    start: Transformer | None = run.start
    network = start.network if start else load_pretrained(own.encoder, own.encoder_layers)
    inventory = Inventory.of(treebank, network.inventory if start else None)
    has_new_labels = not start or inventory.labels != network.inventory.labels
    parses = network.parses if start else bool(treebank.is_annotated("head").any())
    learnt = treebank.select(np.flatnonzero(~training.held_out))
    lessons = list(boundaries_in(learnt)) if network.segments or not start else []
    network = network.with_outputs(
        inventory, parses=parses, segments=bool(lessons), seed=derived_seed(settings.seed, 12)
    )
    if start:
        require_memory(choose_device(run.device), network.architecture.training_bytes, f"Fine-tuning {own.encoder}")
    plan = FineTuning(
        epochs=settings.epochs or usual_epochs(settings.kind, treebank.word_count),
        encoder_share=run.step_size * (CONTINUED_RATE_SHARE if start else 1.0),
        output_share=run.step_size * (1.0 if has_new_labels else CONTINUED_RATE_SHARE),
        seed=derived_seed(settings.seed, 13),
        device=run.device,
        threads=run.jobs,
        checkpoint=run.checkpoint,
    )
    _log.info(
        "Fine-tuning %s of %s, for %s.",
        counted(own.encoder_layers, "layer"),
        own.encoder,
        counted(plan.epochs, "epoch"),
    )
    return training.finished(Transformer, fine_tune(network, *training.examples(), lessons, plan))


def _default_encoder(treebank: Sentences) -> str:
    name = suitable_encoder(treebank)
    language = "to be" if name == ENGLISH_ENCODER else "not to be"
    _log.info("The treebank seems %s English, so the encoder is %s. --encoder chooses another.", language, name)
    return name
