warpbox_tests(plain LABEL emulator USES ptx machine plain)
