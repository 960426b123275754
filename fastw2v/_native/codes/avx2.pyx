include "scan.pxi"
