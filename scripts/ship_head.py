"""Put a trained pipeline's head into the package, with its weights in half precision.

python -m scripts.ship_head training/idioms-en/model-last
"""

from pathlib import Path

import spacy
import typer

from kpx_spacy.tagger.head_layer import head_to_bytes


def main(pipeline: Path) -> None:
    nlp = spacy.load(pipeline)
    [(_, tagger)] = nlp.pipeline
    file = tagger.shipped.file(nlp.lang)
    file.write_bytes(head_to_bytes(tagger.head, half=True))
    print(f"Wrote {file}")


if __name__ == "__main__":
    typer.run(main)
