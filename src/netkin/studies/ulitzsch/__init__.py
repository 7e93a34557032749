"""The experiments of Ulitzsch, Khanna, Rhemtulla and Domingue on the similarity sF."""
