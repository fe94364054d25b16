"""RDF in its six syntaxes, parsed by Oxigraph."""
