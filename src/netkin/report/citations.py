"""The works that methods paragraphs cite. A paragraph's reference list is found from its text."""

EBIC = "Foygel & Drton, 2010"
FREEDMAN_LANE = "Freedman & Lane, 1983"
GLASSO = "Friedman et al., 2008"
SIMILARITY = "Ulitzsch et al., 2023"
ISING = "van Borkulo et al., 2014"
NCT = "van Borkulo et al., 2023"
SIZE_AND_DENSITY = "van Wijk et al., 2010"
MAX_STATISTIC = "Westfall & Young, 1993"
NBS = "Zalesky et al., 2010"

_REFERENCES = {
    EBIC: "Foygel, R., & Drton, M. (2010). Extended Bayesian information criteria for Gaussian "
    "graphical models. Advances in Neural Information Processing Systems, 23, 604-612.",
    FREEDMAN_LANE: "Freedman, D., & Lane, D. (1983). A nonstochastic interpretation of reported "
    "significance levels. Journal of Business & Economic Statistics, 1(4), 292-298.",
    GLASSO: "Friedman, J., Hastie, T., & Tibshirani, R. (2008). Sparse inverse covariance "
    "estimation with the graphical lasso. Biostatistics, 9(3), 432-441.",
    SIMILARITY: "Ulitzsch, E., Khanna, S., Rhemtulla, M., & Domingue, B. W. (2023). A graph "
    "theory based similarity metric enables comparison of subpopulation psychometric networks. "
    "Psychological Methods. doi:10.1037/met0000625",
    ISING: "van Borkulo, C. D., Borsboom, D., Epskamp, S., Blanken, T. F., Boschloo, L., "
    "Schoevers, R. A., & Waldorp, L. J. (2014). A new method for constructing networks from "
    "binary data. Scientific Reports, 4, 5918.",
    NCT: "van Borkulo, C. D., van Bork, R., Boschloo, L., Kossakowski, J. J., Tio, P., "
    "Schoevers, R. A., Borsboom, D., & Waldorp, L. J. (2023). Comparing network structures on "
    "three aspects: A permutation test. Psychological Methods, 28(6), 1273-1285.",
    SIZE_AND_DENSITY: "van Wijk, B. C. M., Stam, C. J., & Daffertshofer, A. (2010). Comparing "
    "brain networks of different size and connectivity density using graph theory. PLoS ONE, "
    "5(10), e13701.",
    MAX_STATISTIC: "Westfall, P. H., & Young, S. S. (1993). Resampling-based multiple testing: "
    "Examples and methods for p-value adjustment. Wiley.",
    NBS: "Zalesky, A., Fornito, A., & Bullmore, E. T. (2010). Network-based statistic: "
    "Identifying differences in brain networks. NeuroImage, 53(4), 1197-1207.",
}


def references(paragraph: str) -> list[str]:
    """The full references of the works that a paragraph cites, in alphabetical order."""
    return [reference for citation, reference in _REFERENCES.items() if citation in paragraph]
