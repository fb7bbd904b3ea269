# Every kernel, in one module. setup.py compiles it once per instruction set.
#
# A `def` function checks shapes and releases the GIL; the `cdef` loops under it take raw pointers, because only
# `restrict` pointers vectorise reliably. Constants are cast, because a bare literal promotes float to double.

include "vectors.pyx"
include "products.pyx"
include "sampling.pyx"
include "warping.pyx"
include "hog.pyx"
include "colour_names.pyx"
include "iif.pyx"
include "correlation.pyx"
include "hartley.pyx"
include "gaussian.pyx"
include "projection.pyx"
include "admm.pyx"
include "histograms.pyx"
include "outline.pyx"
include "newton.pyx"
include "scale.pyx"
include "lasso.pyx"
include "kmeans.pyx"
include "patches.pyx"
include "svm.pyx"
