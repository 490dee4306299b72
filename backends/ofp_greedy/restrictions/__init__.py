"""Problems with some choices already made, which the constructors and the beam search cannot make well themselves."""
