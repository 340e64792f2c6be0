"""A Hugging Face seq2seq network: described as JSON, built again from that without the hub, and searched."""

import json
import math
import sys
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from respell.normalization.models.layers import tied_weights

_SIZES = ("vocab_size", "decoder_vocab_size", "src_vocab_size", "tgt_vocab_size")
_DROPOUTS = ("dropout", "dropout_rate", "hidden_dropout_prob")
_SAFELY: dict[str, Any] = {"trust_remote_code": False, "attn_implementation": "eager", "dtype": torch.float32}


def open_checkpoint(name: str) -> tuple[Any, Any]:
    """The network and the tokenizer that a hub name or a folder holds."""
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    network = AutoModelForSeq2SeqLM.from_pretrained(name, **_SAFELY)
    return network, AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def describe(network: Any) -> dict[str, Any]:
    """All but the weights. The ties are recorded because configs misstate them: ByT5's output layer is its own."""
    config = json.loads(network.config.to_json_string(use_diff=False))
    start = network.generation_config.decoder_start_token_id
    return {"config": _plain(config), "ties": tied_weights(network), "start": start}


def build_network(described: Mapping[str, Any], tokens: int, dropout: float) -> Any:
    """With room for this many tokens, and random weights. Only transformers' own classes can be named."""
    from transformers import AutoConfig, AutoModelForSeq2SeqLM

    config = AutoConfig.for_model(**_adapted(_plain(described["config"]), tokens, dropout))
    network = AutoModelForSeq2SeqLM.from_config(config, **_SAFELY)
    ties, assumed = described["ties"], tied_weights(network)
    for name, weights in list(network.named_parameters(remove_duplicate=False)):
        module, _, leaf = name.rpartition(".")
        if name in ties:
            setattr(network.get_submodule(module), leaf, network.get_parameter(ties[name]))
        elif name in assumed:
            setattr(network.get_submodule(module), leaf, nn.Parameter(weights.detach().clone()))
    return network


def most_positions(described: Mapping[str, Any]) -> int:
    """How many tokens the network can read or write."""
    config = described["config"]
    parts = [config, *(part for part in config.values() if isinstance(part, dict))]
    keys = ("max_position_embeddings", "max_decoder_position_embeddings")
    return min(part.get(key) or sys.maxsize for part in parts for key in keys)


def _plain(config: Mapping[str, Any]) -> dict[str, Any]:
    """Without the keys that name paths, code or kernels to fetch."""
    return {
        key: _plain(value) if isinstance(value, dict) else value
        for key, value in config.items()
        if not (key.startswith("_") or key.endswith(("_implementation", "name_or_path", "auto_map")))
    }


def _adapted(config: Mapping[str, Any], tokens: int, dropout: float) -> dict[str, Any]:
    parts = {key: _adapted(part, tokens, dropout) for key, part in config.items() if isinstance(part, dict)}
    sizes = {key: max(config[key], tokens) for key in _SIZES if config.get(key)}
    return {**config, **parts, **sizes, **{key: dropout for key in _DROPOUTS if key in config}}


class NetworkDecoder:
    """The state of a search. The network's cache has one length for all rows, so they move in step, without drafts.

    `opening` holds the tokens that every output begins with. `forbidden` is true for the ids that write no text.
    """

    def __init__(
        self, network: Any, source: Tensor, mask: Tensor, opening: list[int], forbidden: Tensor
    ) -> None:
        self.network, self.mask, self.opening, self.forbidden = network, mask, opening, forbidden
        self.encoded = network.get_encoder()(input_ids=source, attention_mask=mask)
        self.cache: Any = None

    def step(self, tokens: list[list[int]], firsts: list[int]) -> Tensor:
        output = self.network(
            encoder_outputs=self.encoded,
            attention_mask=self.mask,
            decoder_input_ids=self.mask.new_tensor(tokens if firsts[0] else [self.opening] * len(tokens)),
            cache=self.cache,
            use_cache=True,
        )
        self.cache = output.cache
        logits = output.logits[:, -1:, : len(self.forbidden)]
        return logits.masked_fill(self.forbidden, -math.inf).log_softmax(-1)

    def rearrange(self, rows: int, copies: list[int], originals: list[int]) -> None:
        if rows and (copies or rows != len(self.mask)):
            moved = dict(zip(copies, originals, strict=True))
            order = self.mask.new_tensor([moved.get(row, row) for row in range(rows)])
            self.mask = self.mask[order]
            self.encoded.last_hidden_state = self.encoded.last_hidden_state[order]
            self.cache.reorder_cache(order)
