# Style "paper-wide": both columns of a two-column page, at true size.
width = 7
height = 3.4
least_frame = 2.3
marker_size = 4
