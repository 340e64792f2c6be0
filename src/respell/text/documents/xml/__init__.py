"""TEI and other XML of running text, and PAGE and ALTO, the XML that text recognition writes."""
