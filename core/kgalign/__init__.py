"""Align two knowledge graphs.

>>> source, target = kgalign.read_graph("shop.ttl"), kgalign.read_graph("wikidata.nt.gz")
>>> alignment = kgalign.align(source, target, seeds=kgalign.read_links("known.tsv"))
>>> alignment["http://shop.example/42"].verdict
"""

import lazy_loader

# Names load on first use, so that the API and `kgalign --help` start without the engine.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
