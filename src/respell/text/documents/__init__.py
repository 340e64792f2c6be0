"""Document formats. A reader cuts a file into parts, which give the file back with its text normalized."""
