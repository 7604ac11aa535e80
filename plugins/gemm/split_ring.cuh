/* What the fetching and the multiplying warps share: their jobs, and a ring of stages. */

template <class line> constexpr bool IS_F16 = line::PER_WORD == 2;
template <class line> constexpr bool HAS_A_PANELS = A_AHEAD &&IS_F16<line>;
template <class line> constexpr bool HAS_B_PANELS = B_AHEAD &&IS_F16<line>;

enum {
    WARPGROUP = 128,
    MULTIPLYING_WARPS = 2 * WARPGROUP / 32,
    FETCHING_REGISTERS = 104,
    MULTIPLYING_REGISTERS = 200,
    SUMS = COLUMNS / 2, /* of a thread */
    SLOT_BYTES = A_PANEL_BYTES + B_PANEL_BYTES,
    SLOTS = SPLIT_RING_BYTES / SLOT_BYTES,
    BAND_TILES = 16
};

extern __shared__ __align__(128) unsigned char memory[];

/* One warp's place in the ring. */
struct ring {
    unsigned barriers, slot, parity;

    __device__ unsigned char *a() const
    {
        return memory + slot * SLOT_BYTES;
    }
    __device__ unsigned char *b() const
    {
        return a() + A_PANEL_BYTES;
    }
    __device__ unsigned filled() const
    {
        return barriers + slot * 16;
    }
    __device__ unsigned emptied() const
    {
        return filled() + 8;
    }
    __device__ void advance()
    {
        if (++slot == SLOTS) {
            slot = 0;
            parity ^= 1;
        }
    }
};

/* One slice of one tile. */
template <class line> struct job {
    unsigned row, column, slice, first_stage, end_stage;

    /* Tiles are numbered down the columns of a band of rows, so that those in flight together form
     * a square and share their operands in the L2 cache. */
    __device__ job(const split_product &p, unsigned number)
    {
        const unsigned tiles = p.down * p.across, tile = number % tiles;
        const unsigned band_size = BAND_TILES * p.across;
        const unsigned band_top = tile / band_size * BAND_TILES, within = tile % band_size;
        const unsigned height = min(BAND_TILES, p.down - band_top);
        row = band_top + within % height;
        column = within / height;
        slice = number / tiles;
        first_stage = slice * p.slice_stages;
        end_stage = min(first_stage + p.slice_stages, p.stages);
        if (!IS_F16<line>) {
            first_stage = start_of<f16_line>(p, first_stage) / line::DEPTH;
            end_stage = (start_of<f16_line>(p, end_stage) + line::DEPTH - 1) / line::DEPTH;
        }
    }
    __device__ long long top() const
    {
        return (long long)row * SPLIT_ROWS;
    }
    __device__ long long left() const
    {
        return (long long)column * COLUMNS;
    }
};
