"""Every kind of input becomes one stream of int32 ids, which is all that training reads."""
