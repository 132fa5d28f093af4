"""Importing this loads every model's loop, compiling those that are not in the cache."""

import arltui
from arltui.batch.compiling import warm_up_together
from arltui.batch.pools import cores
from arltui.layout.models import MODELS

AGENTS = "".join(f'[agents.{model}]\nmodel = "{model}"\n' for model in MODELS)

warm_up_together([arltui.loads(f'map = "SG"\n{AGENTS}')], lambda _: None, cores() // 2)
