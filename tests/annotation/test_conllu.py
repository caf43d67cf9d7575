import conllu
import spacy
from spacy.tokens import Doc

from kpx_spacy.annotation.conllu import write


def test_ids_and_features_are_as_ud_demands():
    morphs = ["Case=Acc,Nom|NumType=Ord|Number=Sing", ""]
    doc = Doc(spacy.blank("en").vocab, words=["first", "one"], morphs=morphs)
    doc.spans["chunks"] = []
    doc.user_data |= {"id": "a/b c/1.txt", "meta": {}}
    [sentence] = conllu.parse(text := "".join(write([doc])))
    assert sentence.metadata["sent_id"] == "a_b_c_1.txt-1"
    assert sentence.metadata["newdoc id"] == "a/b c/1.txt"
    assert "\tCase=Acc,Nom|Number=Sing|NumType=Ord\t" in text
    assert sentence[1]["feats"] is None
