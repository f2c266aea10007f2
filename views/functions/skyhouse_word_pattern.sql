-- The pattern of a word, or of what joins words: order-lines and findLinesById are made of these.
CREATE FUNCTION skyhouse_word_pattern AS () ->
    '(?:[A-Z]?[a-z]{2,}|[-_.,]|A[st]|By|Db|I[dnps]|M[ey]|No|O[fnr]|To|Up)'
