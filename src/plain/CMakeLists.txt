warpbox_folder(plain PARTS by_hand search USES base ptx machine)
