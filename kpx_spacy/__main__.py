from kpx_spacy.cli import main

main()
