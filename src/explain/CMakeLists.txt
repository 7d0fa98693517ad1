warpbox_folder(explain USES base profile check)
