"""The sources that the methods text and the manual cite."""

CITATIONS = {
    "gregorich2022": "Gregorich M, Melograna F, Sunqvist M, Michiels S, Van Steen K, Heinze G "
    "(2022). Individual-specific networks for prediction modelling: a scoping review of methods. "
    "BMC Medical Research Methodology 22:62.",
    "gregorich2024": "Gregorich M, Simpson SL, Heinze G (2024). Flexible parametrization of "
    "graph-theoretical features from individual-specific networks for prediction. Statistics in "
    "Medicine. PMID 38664934.",
    "dinanni2020": "Di Nanni N, Bersanelli M, Milanesi L, Mosca E (2020). Network diffusion "
    "promotes the integrative analysis of multiple omics. Frontiers in Genetics 11:106.",
    "hofree2013": "Hofree M, Shen JP, Carter H, Gross A, Ideker T (2013). Network-based "
    "stratification of tumor mutations. Nature Methods 10:1108-1115.",
    "huang2018": "Huang JK, Jia T, Carlin DE, Ideker T (2018). pyNBS: a Python implementation for "
    "network-based stratification of tumor mutations. Bioinformatics 34:2859-2861.",
    "zhang2018nbs2": "Zhang W, Ma J, Ideker T (2018). Classifying tumors by supervised network "
    "propagation. Bioinformatics 34:i484-i493.",
    "cun2013": "Cun Y, Fröhlich H (2013). Network and data integration for biomarker signature "
    "discovery via network smoothed t-statistics. PLoS ONE 8:e73074.",
    "levan2016": "Le Van T, van Leeuwen M, et al. (2016). Simultaneous discovery of cancer "
    "subtypes and subtype features by molecular data integration. Bioinformatics.",
    "cho2016": "Cho H, Berger B, Peng J (2016). Compact integration of multi-network topology for "
    "functional analysis of genes. Cell Systems 3:540-548.",
    "gligorijevic2018": "Gligorijević V, Barot M, Bonneau R (2018). deepNF: deep network fusion "
    "for protein function prediction. Bioinformatics 34:3873-3881.",
    "valdeolivas2019": "Valdeolivas A, Tichit L, Navarro C, et al. (2019). Random walk with "
    "restart on multiplex and heterogeneous biological networks. Bioinformatics 35:497-505.",
    "rubinov2010": "Rubinov M, Sporns O (2010). Complex network measures of brain connectivity: "
    "uses and interpretations. NeuroImage 52:1059-1069.",
    "onnela2005": "Onnela JP, Saramäki J, Kertész J, Kaski K (2005). Intensity and coherence of "
    "motifs in weighted complex networks. Physical Review E 71:065103.",
    "varoquaux2010": "Varoquaux G, Baronnet F, Kleinschmidt A, Fillard P, Thirion B (2010). "
    "Detection of brain functional-connectivity difference in post-stroke patients using "
    "group-level covariance modeling. MICCAI 2010, 200-208.",
    "ledoit2004": "Ledoit O, Wolf M (2004). A well-conditioned estimator for large-dimensional "
    "covariance matrices. Journal of Multivariate Analysis 88:365-411.",
    "hoerl1970": "Hoerl AE, Kennard RW (1970). Ridge regression: biased estimation for "
    "nonorthogonal problems. Technometrics 12:55-67.",
    "eilers1996": "Eilers PHC, Marx BD (1996). Flexible smoothing with B-splines and penalties. "
    "Statistical Science 11:89-121.",
    "wood2011": "Wood SN (2011). Fast stable restricted maximum likelihood and marginal likelihood "
    "estimation of semiparametric generalized linear models. Journal of the Royal Statistical "
    "Society B 73:3-36.",
    "tibshirani1996": "Tibshirani R (1996). Regression shrinkage and selection via the lasso. "
    "Journal of the Royal Statistical Society B 58:267-288.",
    "zou2005": "Zou H, Hastie T (2005). Regularization and variable selection via the elastic "
    "net. Journal of the Royal Statistical Society B 67:301-320.",
    "guyon2002": "Guyon I, Weston J, Barnhill S, Vapnik V (2002). Gene selection for cancer "
    "classification using support vector machines. Machine Learning 46:389-422.",
    "johnson2007": "Johnson WE, Li C, Rabinovic A (2007). Adjusting batch effects in microarray "
    "expression data using empirical Bayes methods. Biostatistics 8:118-127.",
    "breiman1996": "Breiman L (1996). Stacked regressions. Machine Learning 24:49-64.",
    "breiman2001": "Breiman L (2001). Random forests. Machine Learning 45:5-32.",
    "friedman2001": "Friedman JH (2001). Greedy function approximation: a gradient boosting "
    "machine. Annals of Statistics 29:1189-1232.",
    "cortes2012": "Cortes C, Mohri M, Rostamizadeh A (2012). Algorithms for learning kernels "
    "based on centered alignment. Journal of Machine Learning Research 13:795-828.",
    "pedregosa2011": "Pedregosa F, Varoquaux G, Gramfort A, et al. (2011). Scikit-learn: machine "
    "learning in Python. Journal of Machine Learning Research 12:2825-2830.",
    "airola2011": "Airola A, Pahikkala T, Waegeman W, De Baets B, Salakoski T (2011). An "
    "experimental comparison of cross-validation techniques for estimating the area under the ROC "
    "curve. Computational Statistics and Data Analysis 55:1828-1844.",
    "benjamini1995": "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a "
    "practical and powerful approach to multiple testing. Journal of the Royal Statistical "
    "Society B 57:289-300.",
    "blondel2008": "Blondel VD, Guillaume JL, Lambiotte R, Lefebvre E (2008). Fast unfolding of "
    "communities in large networks. Journal of Statistical Mechanics 2008:P10008.",
    "brandes2001": "Brandes U (2001). A faster algorithm for betweenness centrality. Journal of "
    "Mathematical Sociology 25:163-177.",
    "costantini2014": "Costantini G, Perugini M (2014). Generalization of clustering coefficients "
    "to signed correlation networks. PLoS ONE 9:e88669.",
    "guimera2005": "Guimerà R, Amaral LAN (2005). Functional cartography of complex metabolic "
    "networks. Nature 433:895-900.",
    "humphries2008": "Humphries MD, Gurney K (2008). Network 'small-world-ness': a quantitative "
    "method for determining canonical network equivalence. PLoS ONE 3:e0002051.",
    "maslov2002": "Maslov S, Sneppen K (2002). Specificity and stability in topology of protein "
    "networks. Science 296:910-913.",
    "rubinov2011": "Rubinov M, Sporns O (2011). Weight-conserving characterization of complex "
    "functional brain networks. NeuroImage 56:2068-2079.",
    "epskamp2018": "Epskamp S, Waldorp LJ, Mõttus R, Borsboom D (2018). The Gaussian graphical "
    "model in cross-sectional and time-series data. Multivariate Behavioral Research 53:453-480.",
    "friedman2008": "Friedman J, Hastie T, Tibshirani R (2008). Sparse inverse covariance "
    "estimation with the graphical lasso. Biostatistics 9:432-441.",
    "foygel2010": "Foygel R, Drton M (2010). Extended Bayesian information criteria for Gaussian "
    "graphical models. Advances in Neural Information Processing Systems 23.",
    "olsson1979": "Olsson U (1979). Maximum likelihood estimation of the polychoric correlation "
    "coefficient. Psychometrika 44:443-460.",
    "vanborkulo2014": "van Borkulo CD, Borsboom D, Epskamp S, Blanken TF, Boschloo L, Schoevers "
    "RA, Waldorp LJ (2014). A new method for constructing networks from binary data. Scientific "
    "Reports 4:5918.",
    "massara2016": "Massara GP, Di Matteo T, Aste T (2016). Network filtering for big data: "
    "triangulated maximally filtered graph. Journal of Complex Networks 5:161-178.",
    "barfuss2016": "Barfuss W, Massara GP, Di Matteo T, Aste T (2016). Parsimonious modeling with "
    "information filtering networks. Physical Review E 94:062306.",
    "varoquaux2010group": "Varoquaux G, Gramfort A, Poline JB, Thirion B (2010). Brain covariance "
    "selection: better individual functional connectivity models using population prior. Advances "
    "in Neural Information Processing Systems 23.",
    "welch1967": "Welch PD (1967). The use of fast Fourier transform for the estimation of power "
    "spectra: a method based on time averaging over short, modified periodograms. IEEE "
    "Transactions on Audio and Electroacoustics 15:70-73.",
    "stam2007": "Stam CJ, Nolte G, Daffertshofer A (2007). Phase lag index: assessment of "
    "functional connectivity from multi channel EEG and MEG with diminished bias from common "
    "sources. Human Brain Mapping 28:1178-1193.",
    "stam2002": "Stam CJ, van Dijk BW (2002). Synchronization likelihood: an unbiased measure of "
    "generalized synchronization in multivariate data sets. Physica D 163:236-251.",
    "montez2006": "Montez T, Linkenkaer-Hansen K, van Dijk BW, Stam CJ (2006). Synchronization "
    "likelihood with explicit time-frequency priors. NeuroImage 33:1117-1125.",
    "sakoe1978": "Sakoe H, Chiba S (1978). Dynamic programming algorithm optimization for spoken "
    "word recognition. IEEE Transactions on Acoustics, Speech, and Signal Processing 26:43-49.",
    "lacasa2008": "Lacasa L, Luque B, Ballesteros F, Luque J, Nuño JC (2008). From time series to "
    "complex networks: the visibility graph. Proceedings of the National Academy of Sciences "
    "105:4972-4975.",
    "luque2009": "Luque B, Lacasa L, Ballesteros F, Luque J (2009). Horizontal visibility graphs: "
    "exact results for random time series. Physical Review E 80:046103.",
    "kuijjer2019": "Kuijjer ML, Tung MG, Yuan G, Quackenbush J, Glass K (2019). Estimating "
    "sample-specific regulatory networks. iScience 14:226-240.",
    "liu2016": "Liu X, Wang Y, Ji H, Aihara K, Chen L (2016). Personalized characterization of "
    "diseases using sample-specific networks. Nucleic Acids Research 44:e164.",
    "xie2020": "Xie S, Li X, McColgan P, Scahill RI, Zeng D, Wang Y (2020). Identifying "
    "disease-associated biomarker network features through conditional graphical model. "
    "Biometrics, doi:10.1111/biom.13201.",
    "bersanelli2016": "Bersanelli M, Mosca E, Remondini D, Castellani G, Milanesi L (2016). "
    "Network diffusion-based analysis of high-throughput data for the detection of differentially "
    "enriched modules. Scientific Reports 6:34841.",
    "dinanni2020mnd": "Di Nanni N, Gnocchi M, Moscatelli M, Milanesi L, Mosca E (2020). Gene "
    "relevance based on multiple evidences in complex networks. Bioinformatics 36:865-871.",
    "dimitrakopoulos2018": "Dimitrakopoulos C, et al. (2018). Network-based integration of "
    "multi-omics data for prioritizing cancer genes. Bioinformatics 34:2441-2448.",
    "paull2013": "Paull EO, Carlin DE, Niepel M, Sorger PK, Haussler D, Stuart JM (2013). "
    "Discovering causal pathways linking genomic events to transcriptional states using Tied "
    "Diffusion Through Interacting Events (TieDIE). Bioinformatics 29:2757-2764.",
    "ruffalo2015": "Ruffalo M, Koyutürk M, Sharan R (2015). Network-based integration of disparate "
    "omic data to identify “silent players” in cancer. PLoS Computational Biology 11:e1004595.",
    "yang2014": "Yang P, Li X, Chua HN, Kwoh CK, Ng SK (2014). Ensemble positive unlabeled "
    "learning for disease gene identification. PLoS ONE 9:e97079.",
    "ward1963": "Ward JH (1963). Hierarchical grouping to optimize an objective function. Journal "
    "of the American Statistical Association 58:236-244.",
    "desmedt2007": "Desmedt C, Piette F, Loi S, et al. (2007). Strong time dependence of the "
    "76-gene prognostic signature for node-negative breast cancer patients in the TRANSBIG "
    "multicenter independent validation series. Clinical Cancer Research 13:3207-3214.",
    "wang2014": "Wang B, Mezlini AM, Demir F, et al. (2014). Similarity network fusion for "
    "aggregating data types on a genomic scale. Nature Methods 11:333-337.",
    "mostafavi2008": "Mostafavi S, Ray D, Warde-Farley D, Grouios C, Morris Q (2008). GeneMANIA: "
    "a real-time multiple association network integration algorithm for predicting gene "
    "function. Genome Biology 9(Suppl 1):S4.",
    "pai2018": "Pai S, Bader GD (2018). Patient similarity networks for precision medicine. "
    "Journal of Molecular Biology 430:2924-2938.",
    "pai2019": "Pai S, Hui S, Isserlin R, Shah MA, Kaka H, Bader GD (2019). netDx: interpretable "
    "patient classification using integrated patient similarity networks. Molecular Systems "
    "Biology 15:e8497.",
    "epskamp2018accuracy": "Epskamp S, Borsboom D, Fried EI (2018). Estimating psychological "
    "networks and their accuracy: a tutorial paper. Behavior Research Methods 50:195-212.",
    "haslbeck2018": "Haslbeck JMB, Waldorp LJ (2018). How well do network models predict "
    "observations? On the importance of predictability in network models. Behavior Research "
    "Methods 50:853-861.",
    "jones2021": "Jones PJ, Ma R, McNally RJ (2021). Bridge centrality: a network approach to "
    "understanding comorbidity. Multivariate Behavioral Research 56:353-367.",
    "vanborkulo2023": "van Borkulo CD, van Bork R, Boschloo L, et al. (2023). Comparing network "
    "structures on three aspects: a permutation test. Psychological Methods 28:1273-1285.",
    "lu2023": "Lu H, Uddin S (2023). Disease prediction using graph machine learning based on "
    "electronic health data: a review of approaches and trends. Healthcare 11:1031.",
    "perozzi2014": "Perozzi B, Al-Rfou R, Skiena S (2014). DeepWalk: online learning of social "
    "representations. Proceedings of the 20th ACM SIGKDD Conference.",
    "grover2016": "Grover A, Leskovec J (2016). node2vec: scalable feature learning for networks. "
    "Proceedings of the 22nd ACM SIGKDD Conference.",
    "dong2017": "Dong Y, Chawla NV, Swami A (2017). metapath2vec: scalable representation learning "
    "for heterogeneous networks. Proceedings of the 23rd ACM SIGKDD Conference, 135-144.",
    "xu2016": "Xu T, Le TD, Liu L, Wang R, Sun B, Li J (2016). Identifying cancer subtypes from "
    "miRNA-TF-mRNA regulatory networks and expression data. PLoS ONE 11:e0152792.",
    "rappoport2019": "Rappoport N, Shamir R (2019). NEMO: cancer subtyping by integration of "
    "partial multi-omic data. Bioinformatics 35:3348-3356.",
    "monti2003": "Monti S, Tamayo P, Mesirov J, Golub T (2003). Consensus clustering: a "
    "resampling-based method for class discovery and visualization of gene expression microarray "
    "data. Machine Learning 52:91-118.",
    "kipf2017": "Kipf TN, Welling M (2017). Semi-supervised classification with graph "
    "convolutional networks. ICLR.",
    "kipf2016": "Kipf TN, Welling M (2016). Variational graph auto-encoders. arXiv:1611.07308.",
    "defferrard2016": "Defferrard M, Bresson X, Vandergheynst P (2016). Convolutional neural "
    "networks on graphs with fast localized spectral filtering. NIPS.",
    "hamilton2017": "Hamilton WL, Ying R, Leskovec J (2017). Inductive representation learning on "
    "large graphs. NIPS.",
    "velickovic2018": "Veličković P, et al. (2018). Graph attention networks. ICLR.",
    "xu2019": "Xu K, et al. (2019). How powerful are graph neural networks? ICLR.",
    "fey2019": "Fey M, Lenssen JE (2019). Fast graph representation learning with PyTorch "
    "Geometric. ICLR Workshop on Representation Learning on Graphs and Manifolds.",
    "choi2017": "Choi E, Bahadori MT, Song L, Stewart WF, Sun J (2017). GRAM: graph-based "
    "attention model for healthcare representation learning. arXiv:1611.07012.",
    "zhu2021": "Zhu W, Razavian N (2021). Variationally regularized graph-based representation "
    "learning for electronic health records. arXiv:1912.03761.",
    "hennig2007": "Hennig C (2007). Cluster-wise assessment of cluster stability. Computational "
    "Statistics and Data Analysis 52:258-271.",
    "fried2018": "Fried EI (2018). Estimating psychological networks via information filtering "
    "networks. Blog post at psych-networks.com.",
    "tumminello2005": "Tumminello M, Aste T, Di Matteo T, Mantegna RN (2005). A tool for filtering "
    "information in complex systems. Proceedings of the National Academy of Sciences "
    "102:10421-10426.",
    "devicofallani2017": "De Vico Fallani F, Latora V, Chavez M (2017). A topological criterion "
    "for filtering information in complex brain networks. PLoS Computational Biology 13:e1005305.",
    "serrano2009": "Serrano MÁ, Boguñá M, Vespignani A (2009). Extracting the multiscale backbone "
    "of complex weighted networks. Proceedings of the National Academy of Sciences 106:6483-6488.",
    "fagiolo2007": "Fagiolo G (2007). Clustering in complex directed networks. Physical Review E "
    "76:026107.",
    "gower1971": "Gower JC (1971). A general coefficient of similarity and some of its properties. "
    "Biometrics 27:857-871.",
    "li2015": "Li L, et al. (2015). Identification of type 2 diabetes subgroups through "
    "topological analysis of patient similarity. Science Translational Medicine 7:311ra174.",
    "yu2003": "Yu SX, Shi J (2003). Multiclass spectral clustering. Proceedings of the Ninth "
    "IEEE International Conference on Computer Vision, 313-319.",
    "davis2010": "Davis DA, Chawla NV, Christakis NA, Barabási AL (2010). Time to CARE: a "
    "collaborative engine for practical disease prediction. Data Mining and Knowledge Discovery "
    "20:388-415.",
    "molder2021": "Mölder F, Jablonski KP, Letcher B, et al. (2021). Sustainable data analysis "
    "with Snakemake. F1000Research 10:33.",
}
