from .lexicon import build_lexicon as build_lexicon
from .storage import load_translator as load_translator
from .training import train as train
from .translator import bleu as bleu
