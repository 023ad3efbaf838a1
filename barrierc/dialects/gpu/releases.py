"""How earlier releases spell gpu's ops, where that does not follow from the declarations."""

from barrierc.dialects.gpu import gpu
from barrierc.syntax.releases import respell

respell(gpu, "launch", segments=11)
