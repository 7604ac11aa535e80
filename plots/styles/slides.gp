# Style "slides": a whole 16:9 slide, to be read from the back of the room.
width = 10
height = 5.625
least_frame = 2.8
font_size = 15
marker_size = 8
line_width = 2
thin_width = 1
dpi = 192
set style line roof_line linewidth 1.6
set style line lesser_roof_line linewidth 1.2
set style line ridge_line linewidth 1
set style line reference_line linewidth 1.4
set border linewidth 1
set grid linewidth 0.8
