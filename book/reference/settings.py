# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Methods and settings
#
# Choose a method with `--method`, a preset with `--preset`, and change any setting with `--set
# NAME=VALUE`. `paper` holds the published settings, most of which need a GPU. `quick` is the
# default and suits two cores. Effort is counted in starts and steps, never in seconds.
#
# Each table has every setting of its method, with the value in force under each preset, written as
# `--set` takes it. Some shells need quotes around a list.

# %%
import json

from IPython.display import HTML, display

from biospere_lib.companion.figures import say, table
from biospere_lib.companion.report.departures import departures
from biospere_lib.core.settings import configure
from biospere_lib.methods import BASELINES, find_method
from biospere_lib.translation.settings import STAGES, SYSTEMS

SEEDS = {"optional": "may take seeds", "required": "needs seeds", "refused": "takes no seeds"}


def as_typed(value):
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def settings_table(stages, presets):
    configured = [configure(stages, presets, preset, {}) for preset in presets]
    rows = [
        (
            f"{stage}.{key}",
            *(as_typed(getattr(one[stage], key)) for one in configured),
            field.description,
        )
        for stage, kind in stages.items()
        for key, field in kind.model_fields.items()
    ]
    table(["Setting", *presets, "Meaning"], rows)


# %% [markdown]
# ## fast
#
# This book's default: [soft matching, then Grow](../../notebooks/08_beyond.ipynb). Its `paper` preset
# adds three slower stages. Widen continues the soft matching in all the dimensions, Generate is the
# paper's, and Tune takes gradient steps on a contrastive loss. `correspond` and `transform` are
# settings of Generate.

# %%
fast = find_method("fast")
settings_table(fast.stages, fast.presets)

# %% [markdown]
# ## biospere
#
# The paper's method, with [our choices](../unclear.md) where it is silent. With seeds, soft
# matching takes the place of the CycleGAN. Only then do `search`, `match` and `widen` apply.

# %%
paper = find_method("biospere")
settings_table(paper.stages, paper.presets)

# %% [markdown]
# ## Baselines
#
# Each is written from a description of its released code. All of them receive normalised vectors,
# cut to the 50,000 most frequent words, and end in one shared space with our verdict.
# [Chapter 11](../../notebooks/11_methods.ipynb) says
# where each departs from its source.

# %%
for name in BASELINES:
    method = find_method(name)
    display(HTML(f"<h3>{name} <small>({SEEDS[method.seeds]})</small></h3>"))
    say(departures(name)[0])
    settings_table(method.stages, method.presets)

# %% [markdown]
# ## Sentence translators
#
# These are the settings of `biospere mt train`.
#
# ### hybrid
#
# The default, which is ours.

# %%
settings_table(STAGES, SYSTEMS["hybrid"])

# %% [markdown]
# ### artetxe
#
# The `paper` preset of each published system is its authors' method, and `quick` makes it smaller.
# In both systems, marks and numbers share a vector
# across the languages, a step sums its losses before one update, batches hold sentences of like
# length, and a layer joins the encoder's last state to the decoder's first.

# %%
settings_table(STAGES, SYSTEMS["artetxe"])

# %% [markdown]
# ### lample
#
# Its published sizes are from secondary accounts, and its number of steps is ours.

# %%
settings_table(STAGES, SYSTEMS["lample"])
