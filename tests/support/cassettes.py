"""VCR cassettes that a person can read: Japanese unescaped, and each query as a mapping."""

import json
from urllib.parse import parse_qsl, urlencode

import vcr
import yaml

from hall_toolkit.core.safe_text import Masker


class _Readable:
    def __init__(self, label, secrets):
        self._label, self._mask = label, Masker(secrets).content

    def serialize(self, cassette):
        for exchange in cassette["interactions"]:
            request, body = exchange["request"], exchange["response"]["body"]
            request["uri"], _, query = request["uri"].partition("?")
            request["query"] = dict(parse_qsl(query))
            request["headers"] = {}
            request["body"], body["string"] = _parsed(request["body"]), _parsed(body["string"])
        return self._mask(
            f"# {self._label}\n{yaml.safe_dump(cassette, allow_unicode=True, sort_keys=False, width=120)}"
        )

    def deserialize(self, text):
        cassette = yaml.safe_load(text)
        for exchange in cassette["interactions"]:
            request, body = exchange["request"], exchange["response"]["body"]
            request["uri"] += f"?{urlencode(request.pop('query'))}"
            request["body"], body["string"] = _text(request["body"]), _text(body["string"])
        return cassette


def _parsed(text):
    return json.loads(text) if text and text.lstrip().startswith("{") else text or None


def _text(body):
    return json.dumps(body) if isinstance(body, dict) else body or ""


def _same_json(first, second):
    assert json.loads(first.body or "null") == json.loads(second.body or "null")


def _plain_headers(response):
    return response | {"headers": {"content-type": ["application/json"]}}


def cassette(path, label, secrets, *, record):
    recorder = vcr.VCR(decode_compressed_response=True, before_record_response=_plain_headers)
    recorder.register_serializer("readable", _Readable(label, secrets))
    recorder.register_matcher("json", _same_json)
    if record:
        path.unlink(missing_ok=True)
    mode = "all" if record else "none"
    return recorder.use_cassette(
        str(path), serializer="readable", record_mode=mode, match_on=["method", "path", "query", "json"]
    )
