from .client import Client as Client
from .errors import OrthocastError as OrthocastError
from .runner import Runner as Runner
from .usecases.storage import load as load
from .usecases.storage import save as save
from .verbs.applicability import applicability as applicability
from .verbs.batch import batch as batch
from .verbs.build_compendium import build_compendium as build_compendium
from .verbs.build_index import build_index as build_index
from .verbs.cell_types import cell_types as cell_types
from .verbs.compare import compare as compare
from .verbs.correlated_genes import correlated_genes as correlated_genes
from .verbs.demo import demo as demo
from .verbs.effects import effects as effects
from .verbs.evaluate import evaluate as evaluate
from .verbs.explain import explain as explain
from .verbs.fetch import fetch as fetch
from .verbs.import_fit_compendium import import_fit_compendium as import_fit_compendium
from .verbs.import_genes import import_genes as import_genes
from .verbs.lineage import lineage as lineage
from .verbs.match import match as match
from .verbs.pathways import pathways as pathways
from .verbs.predict import predict as predict
from .verbs.suggest_pairs import suggest_pairs as suggest_pairs
from .verbs.train import train as train
from .verbs.validate import validate as validate

__version__: str
