from streams.state.data_dir import claim_folder, delete_idle_folders


def test_only_folders_that_no_worker_holds_are_deleted(tmp_path):
    with claim_folder(tmp_path, "other") as of_another_app:
        pass
    with claim_folder(tmp_path, "app") as held:
        with claim_folder(tmp_path, "app") as idle:
            (idle / "rows").touch()
        delete_idle_folders(tmp_path, "app")
    assert (held.exists(), idle.exists(), of_another_app.exists()) == (True, False, True)
