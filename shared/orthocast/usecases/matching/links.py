"""Where a study's accession can be looked up."""

import re

_PAGES = {
    r"GSE\d+": "https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi?acc=",
    r"GDS\d+": "https://www.ncbi.nlm.nih.gov/sites/GDSbrowser?acc=",
    r"SRP\d+": "https://www.ncbi.nlm.nih.gov/sra/?term=",
    r"E-[A-Z]{4}-\d+|S-[A-Z]{4}\d+": "https://www.ebi.ac.uk/biostudies/studies/",
    r"TCGA-[A-Z]+": "https://portal.gdc.cancer.gov/projects/",
}


def links(accessions: str) -> list[str]:
    """The page of each accession in the text. Nothing else in it can reach an address."""
    return [
        page + accession
        for pattern, page in _PAGES.items()
        for accession in re.findall(rf"\b(?:{pattern})\b", accessions, re.ASCII)
    ]
