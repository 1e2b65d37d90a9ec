from inferlint.testing import Fed, OpInfo, Sample, rule_tests

GRAMS = {
    "mode": "TF",
    "min_gram_length": 1,
    "max_gram_length": 1,
    "max_skip_count": 0,
    "ngram_counts": [0],
    "ngram_indexes": [4, 0],
}

test_rules = rule_tests(
    OpInfo("RegexFullMatch", [Sample("string[2,3]", pattern="a+")]),
    OpInfo(
        "StringConcat",
        samples=[Sample("string[2,1]", "string[3]")],
        errors=[Sample("string[2]", "string[3]", match="2 and 3")],
    ),
    OpInfo(
        "StringSplit",
        samples=[
            Sample(Fed(["a b c", "d"]), outputs=2),
            Sample(Fed([["a,b,c"]]), delimiter=",", maxsplit=1, outputs=2),
            Sample("string[0]", outputs=2),
        ],
        data_dependent=True,
    ),
    OpInfo(
        "StringNormalizer",
        samples=[
            Sample("string[3]", is_case_sensitive=1),
            Sample("string[1,3]", is_case_sensitive=1),
        ],
        errors=[Sample("string[2,3]", match="axis 0"), Sample("string[0]", match="one string")],
    ),
    OpInfo(
        "StringNormalizer",
        samples=[Sample("string[1,3]", stopwords=["a"], is_case_sensitive=1)],
        data_dependent=True,
    ),
    OpInfo(
        "TfIdfVectorizer",
        samples=[
            Sample("int64[6]", pool_int64s=[1, 2], **GRAMS),
            Sample("string[3,6]", pool_strings=["a", "b"], weights=[1.0, 2.0], **GRAMS),
        ],
        errors=[
            Sample("int64[2,3,6]", pool_int64s=[1, 2], match="rank 1 or 2", **GRAMS),
            Sample("int64[6]", pool_int64s=[1, 2], weights=[1.0], match="one weight", **GRAMS),
            Sample("int64[6]", match="pool_int64s", **GRAMS),
            Sample("int64[6]", pool_int64s=[1, 2], match="skip", **GRAMS | {"max_skip_count": -1}),
            Sample(
                "int64[6]", pool_int64s=[1, 2], match="up to 2", **GRAMS | {"max_gram_length": 2}
            ),
            Sample(
                "int64[6]", pool_int64s=[1, 2], match="offsets", **GRAMS | {"ngram_counts": [3]}
            ),
        ],
    ),
)
