"""Tiny encoders with random weights, of each family, with tokenisers learnt from the sample."""

import tokenizers
import torch
import transformers
from tokenizers import models, normalizers, pre_tokenizers, trainers

import parsuite

FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta", "electra")
WINDOW = 32

_BERT_MARKS = {"cls": "[CLS]", "pad": "[PAD]", "sep": "[SEP]", "unk": "[UNK]", "mask": "[MASK]"}
_ROBERTA_MARKS = {"cls": "<s>", "pad": "<pad>", "sep": "</s>", "unk": "<unk>", "mask": "<mask>"}


def save_encoder(folder, family="roberta", **changes):
    tokenizer = _tokenizer(family)
    positions = WINDOW + (2 if "roberta" in family else 0)
    sizes = {"hidden_dim" if family == "distilbert" else "intermediate_size": 64, "initializer_range": 0.1}
    sizes |= {"embedding_size": 16} if family == "electra" else {}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), max_position_embeddings=positions, pad_token_id=1, **sizes, **changes
    )
    config.hidden_size, config.num_attention_heads, config.num_hidden_layers = 32, 4, 2
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(config)
    model.get_input_embeddings().weight.data *= 4  # as in a real encoder, a subword counts more than its position
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def _tokenizer(family):
    marks = _ROBERTA_MARKS if "roberta" in family else _BERT_MARKS
    options = {"vocab_size": 900, "special_tokens": list(marks.values()), "show_progress": False}
    if family == "roberta":
        tokenizer = tokenizers.Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel()
        trainer = trainers.BpeTrainer(initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), **options)
    elif family == "xlm-roberta":
        tokenizer = tokenizers.Tokenizer(models.Unigram())
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        trainer = trainers.UnigramTrainer(unk_token=marks["unk"], **options)
    else:
        tokenizer = tokenizers.Tokenizer(models.WordPiece(unk_token=marks["unk"]))
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
        trainer = trainers.WordPieceTrainer(**options)
    tokenizer.train_from_iterator(parsuite.read("sample:train").column("form"), trainer)
    tokens = {f"{role}_token": mark for role, mark in marks.items()}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **tokens)
