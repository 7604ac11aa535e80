# Style "paper": one column of a two-column page, at true size. Other styles build on this one.
width = 3.3        # inches
height = 2.9       # inches
least_frame = 2    # inches: a chart grows taller rather than leave its data less height
font_name = "Helvetica"
tex_font = '\sffamily'
font_size = 8      # points; a title is an eighth larger
font_width = 1     # how wide this font runs, against Helvetica
marker_size = 3.6  # points
line_width = 0.9   # points
thin_width = 0.5
bar_patterns = 0   # 1 hatches upright bars, for print without colour
dpi = 300          # of the PNG

# Twelve looks, each a colour and a filled marker. The colours are from the colour-blind-safe sets
# of Okabe and Ito and of Paul Tol. A variant that is not named here gets a free look.
colours = "#0072B2 #D55E00 #009E73 #E69F00 #CC79A7 #332288 #882255 #56B4E9 #999933 #000000 #44AA99 #AA4499"
markers = "7 5 13 9 11 15"
# look 1: gpu/tuned gpu/regtile
# look 2: cpu/simd cpu/blas cpu/fftw
# look 3: gpu/cublas gpu/cufft gpu/direct
# look 4: cpu/naive cpu/scalar
# look 5: gpu/naive gpu/simple gpu/reduce
# look 6: gpu/split
# look 8: gpu/tiled
# look 9: gpu/cublas-tf32
# look 10: gpu/cublas-bf16
neutral_colour = "#666666"
faint_colour = "#444444"
winner_colour = "#D55E00"
set palette defined (0 "#2b1a5e", 25 "#3b528b", 50 "#2a8a8c", 75 "#7ccb62", 100 "#fbe94a")

set dashtype 2 (3, 2)
set dashtype 3 (6, 2, 1, 2)
set dashtype 4 (1, 1.5)
set dashtype 5 (8, 3)

# Lines that are not data.
roof_line = 101
lesser_roof_line = 102
ridge_line = 103
reference_line = 104
set style line roof_line linecolor rgb "#333333" linewidth 0.8
set style line lesser_roof_line linecolor rgb "#888888" linewidth 0.6 dashtype (6, 3)
set style line ridge_line linecolor rgb "#666666" linewidth 0.5 dashtype (2, 3)
set style line reference_line linecolor rgb "#333333" linewidth 0.7

set border 3 back linewidth 0.5
set tics out nomirror scale 0.6, 0.35
set xtics offset 0, 0.3
set ytics offset 0.5, 0
set cbtics offset -0.7, 0 scale 0
set grid xtics ytics back linetype 1 linecolor rgb "#e4e4e4" linewidth 0.4
set key reverse Left samplen 3 noenhanced
set errorbars 0.4
set pointintervalbox 0.01  # error bars would blank out their markers; 0 means the default
set clip two
