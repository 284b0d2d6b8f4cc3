"""A COCO file as a catalog. Its rows are the annotations, and its photos are units beside them."""
