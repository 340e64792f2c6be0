def test_other_files_and_newer_folders_are_left_alone(demo, other_folder):
    other_folder.path.mkdir()
    (other_folder.path / "pairs.tsv").write_text("mine")
    assert "pairs.tsv of other work" in other_folder.error("experiment=demo")
    assert "would write into" in demo.error(f"wordlist={demo.path / 'wordlist.tsv'}")
    (demo.path / "settings.json").write_text('{"format": 99}')
    assert "newer respell" in demo.error("experiment=demo")
