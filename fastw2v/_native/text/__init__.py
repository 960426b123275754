"""Text to words, words to ids, n-grams and phrases."""
