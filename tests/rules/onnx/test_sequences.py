from tests.rules.nets import Net, folds, ints, net_tests

PAIR = "t = Transpose(x) q = SequenceConstruct(x, t)"
ROWS = "q = SplitToSequence <keepdims = 0> (x)"
DOUBLED = "body = g (float[] a) => (float[] b) { b = Concat <axis = 0> (a, a) }"


def appending(item):
    """A loop that appends `item` to an empty sequence `n` times."""
    return f"""s = Shape(x) n = Gather(s, zero) e = SequenceEmpty()
    q = Loop(n, "", e) <body = g (int64 i, bool go, seq(float[]) a) => (bool on, seq(float[]) b) {{
        on = Identity(go) {item} b = SequenceInsert(a, item)
    }}>"""


test_nets = net_tests(
    at=Net(f"{PAIR} a = SequenceAt(q, zero) b = SequenceAt(q, last)"),
    at_any_position=Net(f"{PAIR} a = SequenceAt(q, i)", "float[n,m] x, int64 i", fresh="a"),
    insert=Net(
        f"{PAIR} r = SequenceInsert(q, one_row, last) a = SequenceAt(r, one)",
        "float[n,m] x, float[m] one_row",
    ),
    insert_at_the_end=Net(f"{PAIR} r = SequenceInsert(q, x, two) a = SequenceAt(r, two)"),
    insert_into_empty=Net("e = SequenceEmpty() q = SequenceInsert(e, x) a = SequenceAt(q, last)"),
    erase=Net(f"{PAIR} r = SequenceErase(q, zero) a = SequenceAt(r, zero)"),
    erase_all=folds("q = SequenceConstruct(x) r = SequenceErase(q) y = SequenceLength(r)"),
    length=folds(f"{ROWS} r = SequenceErase(q) y = SequenceLength(r)"),
    elements=folds("q = SplitToSequence(s) y = SequenceAt(q, one)"),
    restack=Net(f"{ROWS} a = ConcatFromSequence <axis = -1, new_axis = 1> (q)"),
    rejoin=Net(f"{ROWS} r = SequenceAt(q, one) a = ConcatFromSequence <axis = 0> (q)"),
    stack=Net("q = SequenceConstruct(x, x) a = ConcatFromSequence <axis = 1, new_axis = 1> (q)"),
    uneven_chunks=folds(
        "q = SplitToSequence(x, two) a = SequenceAt(q, last) y = SequenceLength(q)", fresh="a"
    ),
    counted_chunks=Net(
        "q = SplitToSequence <axis = 1> (x, two) a = SequenceAt(q, last)", "float[n,5] x"
    ),
    listed_parts=Net(
        f"""k = {ints(1, 4)} q = SplitToSequence <axis = -1> (x, k) a = SequenceAt(q, one)
        b = ConcatFromSequence <axis = 1> (q)""",
        "float[n,5] x",
    ),
    map_each=Net(f"{PAIR} r = SequenceMap <{DOUBLED}> (q) a = SequenceAt(r, one)"),
    map_alike=Net(f"{ROWS} r = SequenceMap <{DOUBLED}> (q) a = ConcatFromSequence <axis = 0> (r)"),
    map_with_a_tensor=Net(
        f"""{ROWS} r = SequenceMap(q, x) <body = g (float[] a, float[] b) => (float[] c) {{
            c = Add(a, b)
        }}> d = SequenceAt(r, zero)"""
    ),
    map_varying=Net(
        f"""q = SplitToSequence(x, two) r = SequenceMap <{DOUBLED}> (q)
        a = SequenceAt(r, zero) b = SequenceAt(r, last)""",
        fresh="a b",
    ),
    append_rows=Net(
        appending("item = Gather(x, i)") + "a = ConcatFromSequence <axis = 0, new_axis = 1> (q)"
    ),
    append_growing=Net(
        appending("r = Range(zero, i, one) item = Cast <to = 1> (r)")
        + "a = SequenceAt(q, zero) b = SequenceAt(q, last) c = ConcatFromSequence <axis = 0> (q)",
        fresh="a b c",
    ),
    past_the_end=Net(f"{PAIR} a = SequenceAt(q, two)", error="position 2"),
    erase_from_empty=Net("e = SequenceEmpty() r = SequenceErase(e, zero)", error="length 0"),
    other_dtype=Net(f"{PAIR} r = SequenceInsert(q, one)", error="float32, but it is int64"),
    join_nothing=Net("e = SequenceEmpty() a = ConcatFromSequence <axis=0> (e)", error="not empty"),
    join_misfits=Net(
        f"{PAIR} a = ConcatFromSequence <axis = 0> (q)", "float[2,3] x", error="axis 1"
    ),
    wrong_parts=Net(f"k = {ints(1, 2)} q = SplitToSequence(x, k)", "float[5] x", error="sum"),
    after_a_faulty_body=Net(
        f"""{ROWS} r = SequenceMap(q) <body = g (float[] a) => (float[] b) {{ b = Det(a) }}>
        p = SequenceInsert(r, x) a = SequenceAt(r, zero) b = ConcatFromSequence <axis = 0> (r)""",
        error="Det needs",
    ),
    map_two_lengths=Net(
        f"""{PAIR} p = SequenceConstruct(x) r = SequenceMap(q, p)
        <body = g (float[] a, float[] b) => (float[] c) {{ c = Add(a, b) }}>""",
        error="length of input 1",
    ),
)
