two_folders: site in b
