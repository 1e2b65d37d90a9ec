from tests.rules.caffe2.nets import analyze, errors, op


def test_a_map_keeps_its_dtypes(tmp_path):
    net = op("KeyValueToMap", "k v", "map") + op("MapToKeyValue", "map", "keys values")
    values = analyze(tmp_path, net, {"k": "int64[n]", "v": "int32[n]"}).values
    assert (values["keys"].dtype, values["values"].dtype) == ("int64", "int32")
    assert values["keys"].shape == values["values"].shape


def test_an_index_takes_keys_of_its_own_dtype(tmp_path):
    net = op("StringIndexCreate", "", "index") + op("IndexGet", "index keys", "ids")
    assert analyze(tmp_path, net, {"keys": "string[n,2]"}).values["ids"].type == "int64[n, 2]"
    (error,) = errors(analyze(tmp_path, net, {"keys": "int64[n]"}))
    assert error.code == "dtype-mismatch"


def test_a_tensor_is_no_container(tmp_path):
    (error,) = errors(analyze(tmp_path, op("IndexSize", "x", "size"), {"x": "int64[3]"}))
    assert "of kind index" in error.message


def test_a_text_reader_gives_its_field_types(tmp_path):
    net = op("CreateTextFileReader", "", "reader", filename="rows.tsv", field_types=[4, 1])
    net += op("TextFileReaderRead", "reader", "words scores", batch_size=8)
    values = analyze(tmp_path, net, {}).values
    assert (values["words"].dtype, values["scores"].dtype) == ("string", "float32")


def test_what_a_queue_gives_is_not_guessed(tmp_path):
    net = op("CreateBlobsQueue", "", "queue", num_blobs=1) + op("DequeueBlobs", "queue", "x")
    (error,) = errors(analyze(tmp_path, net, {}))
    assert error.code == "not-inferred"
