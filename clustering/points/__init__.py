"""K-means and centroid agglomerative clustering, for points of any dimension."""
