"""The watch that every browser test relies on must itself be able to fail."""


def test_errors_and_other_files_are_noticed(visit, page_faults, tmp_path):
    (tmp_path / "other.js").write_text("", encoding="utf-8")
    (tmp_path / "page.html").write_text(
        '<script src="other.js"></script><script>console.error("said"); missing()</script>',
        encoding="utf-8",
    )
    visit(tmp_path / "page.html").evaluate("0")
    noticed = "\n".join(page_faults)
    page_faults.clear()
    assert f"outside request: {(tmp_path / 'other.js').as_uri()}" in noticed
    assert "console error: said" in noticed
    assert "page error: missing is not defined" in noticed
