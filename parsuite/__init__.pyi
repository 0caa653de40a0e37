from .api.corpora import Catalogue as Catalogue
from .api.corpora import check as check
from .api.corpora import fetch_corpus as fetch_corpus
from .api.corpora import folds as folds
from .api.corpora import list_corpora as list_corpora
from .api.corpora import read as read
from .api.corpora import split as split
from .api.demo import demo as demo
from .api.models import load as load
from .api.models import train as train
from .api.scoring import evaluate as evaluate
from .corpus.check import CheckResult as CheckResult
from .corpus.corpus import Corpus as Corpus
from .corpus.corpus import Sentence as Sentence
from .corpus.corpus import Word as Word
from .corpus.problems import TreebankError as TreebankError
from .errors import InputError as InputError
from .errors import ModelError as ModelError
from .errors import OutputError as OutputError
from .errors import ParsuiteError as ParsuiteError
from .errors import UsageError as UsageError
from .eval.scores import Evaluation as Evaluation
from .eval.scores import Scores as Scores
from .model.info import ModelInfo as ModelInfo
from .model.model import Model as Model

__version__: str
