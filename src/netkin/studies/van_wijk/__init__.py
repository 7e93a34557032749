"""The experiments of van Wijk, Stam and Daffertshofer (2010) on size and density."""
