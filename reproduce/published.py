"""The papers' own figures."""

# Farazi and Behnke (2019), Table 1: MSE on Moving MNIST and Bouncing Ball, and parameters.
# For Conv-PGP on Moving MNIST the paper prints 0.06963, which is the L1 error in the authors'
# notebook. This is the MSE beside it.
FDTN = {
    "conv_pgp": (0.02875, 0.00409, "32K"),
    "fdtn_conv": (0.00316, 0.00092, "22K"),
    "fdtn_fc": (0.00285, 0.00086, "160K"),
    "vln": (0.00544, 0.00107, "1.3M"),
}

# Lee, Lee, Kim and Lee (2020), Table 1: PSNR and SSIM on UCF101.
INTERPOLATORS = {"dvf": (34.31, 0.949), "super_slomo": (33.92, 0.949), "sepconv": (34.38, 0.951)}

# Their Table 2: PSNR and SSIM of the next frame on UCF101, then on KITTI.
NEXT_FRAME = {
    "gan": (27.10, 0.861, 22.61, 0.730),
    "gan_dvf_1": (28.24, 0.862, 23.33, 0.760),
    "gan_super_slomo_1": (28.01, 0.868, 22.86, 0.759),
    "gan_sepconv_1": (28.20, 0.876, 22.88, 0.761),
    "gan_dvf_0.1": (28.34, 0.877, 23.17, 0.771),
    "gan_super_slomo_0.1": (28.10, 0.883, 22.98, 0.722),
    "gan_sepconv_0.1": (28.29, 0.889, 23.01, 0.773),
    "gan_dvf_0.01": (28.12, 0.863, 23.05, 0.761),
    "gan_super_slomo_0.01": (27.96, 0.865, 22.90, 0.731),
    "gan_sepconv_0.01": (28.09, 0.873, 22.95, 0.765),
}

# Their Table 3: PSNR of steps 1 to 4. Its first step shows that it is for a weight of 1.
FOUR_FRAMES = {
    "ucf101": {
        "gan": (27.10, 22.45, 19.44, 17.26),
        "gan_dvf_1": (28.24, 24.28, 21.85, 20.13),
        "gan_super_slomo_1": (28.01, 24.20, 21.87, 20.22),
        "gan_sepconv_1": (28.20, 24.17, 21.51, 19.50),
    },
    "kitti": {
        "gan": (22.61, 19.58, 17.32, 15.61),
        "gan_dvf_1": (23.33, 20.86, 18.88, 17.36),
        "gan_super_slomo_1": (22.86, 20.25, 18.32, 16.94),
        "gan_sepconv_1": (22.88, 20.30, 18.26, 16.70),
    },
}
