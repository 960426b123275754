"""The inner methods of gensim's classes. fastw2v never calls them, so a subclass cannot change it through them."""

INTERNALS = frozenset({
    *("scan_vocab", "_scan_vocab", "prepare_vocab", "prepare_weights", "init_weights", "update_weights"),
    *("make_cum_table", "create_binary_tree", "add_null_word", "seeded_vector", "resize_vectors"),
    *("_do_train_job", "_do_train_epoch", "_train_epoch", "_train_epoch_corpusfile", "_worker_loop", "_job_producer"),
    *("_get_next_alpha", "_get_thread_working_mem", "_raw_word_count", "_clear_post_train"),
    *("recalc_char_ngram_buckets", "adjust_vectors", "init_post_load", "_learn_vocab"),
})  # fmt: skip


def refuse_overrides(kind: type) -> None:
    """Raise a TypeError for a user's subclass whose changes would be ignored without a word."""
    for base in kind.__mro__:
        if not base.__module__.startswith("fastw2v.") and (names := sorted(INTERNALS & vars(base).keys())):
            raise TypeError(
                f"{base.__qualname__} overrides {' and '.join(names)}, which gensim calls while it trains and fastw2v "
                "does not. This class needs gensim itself: import it before patch_gensim, or run it without the patch"
            )
