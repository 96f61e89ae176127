two_folders: web in a
